"""What the jobs that trade have in common."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from marketloom.core.errors import ModelError
from marketloom.core.output import whole_folder
from marketloom.jobs.load import load
from marketloom.market import Market
from marketloom.report import Page, Result


def open_market(
    model: str | Path | Market, changes: Mapping[str, Any] | None = None, **value: Any
) -> Market:
    """`load`, for a model that must have an order book."""
    market = load(model, changes, **value)
    if not isinstance(market, Market):
        raise ModelError(
            "this model has no order book to trade in; use a preset or the output of calibrate, "
            "and give a path model as its --fundamental"
        )
    return market


def delivered(
    run: Callable[[], Mapping[str, Any]],
    page: Callable[[dict[str, Any]], Page],
    summary: Callable[[dict[str, Any]], str],
    out: str | Path | None,
    overwrite: bool,
) -> Result:
    """The result of `run`, written to `out` if there is one. A bad `out` is refused first."""
    with (
        nullcontext()
        if out is None
        else whole_folder(out, overwrite=overwrite, model=False) as draft
    ):
        result = Result(run(), page=page, summary=summary, folder=out)
        if draft:
            result.write(draft.folder)
    return result
