"""The end of every job that reports but makes no model."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from marketloom.core.output import optional_folder
from marketloom.report import Page, Result


def delivered(
    run: Callable[[], Mapping[str, Any]],
    page: Callable[[dict[str, Any]], Page],
    summary: Callable[[dict[str, Any]], str],
    out: str | Path | None,
    overwrite: bool,
) -> Result:
    """The result of `run`, written to `out` if there is one. A bad `out` is refused first."""
    with optional_folder(out, overwrite=overwrite, model=False) as draft:
        result = Result(run(), page=page, summary=summary, folder=out)
        if draft:
            result.write(draft.folder)
    return result
