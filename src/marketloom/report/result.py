"""What a job returns."""

import html
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from marketloom.core.folder import plain, write_result
from marketloom.report.layout.page import Page


class Result(Mapping[str, Any]):
    """The content of `result.json`. It prints as a summary and shows as its report in a notebook.

    Args:
        content: everything that was computed. `page` and `summary` see it as it is saved.
        page: builds the report, when first needed.
        summary: a few lines for a terminal.
        folder: where the job's output ends up, if anywhere.
        model: the model that the job made, if any.
    """

    def __init__(
        self,
        content: Mapping[str, Any],
        *,
        page: Callable[[dict[str, Any]], Page],
        summary: Callable[[dict[str, Any]], str],
        folder: str | Path | None = None,
        model: Any = None,
    ) -> None:
        self.content: dict[str, Any] = plain(content)
        self.folder = None if folder is None else Path(folder)
        self.model = model
        self._page, self._summary = page, summary

    @cached_property
    def html(self) -> str:
        """The report, as one self-contained page."""
        return self._page(self.content).html()

    def write(self, folder: Path) -> None:
        """Write `result.json` and `report.html`, normally into a `whole_folder` draft."""
        write_result(folder, self.content)
        (folder / "report.html").write_text(self.html, encoding="utf-8", errors="replace")

    def __getitem__(self, key: str) -> Any:
        return self.content[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.content)

    def __len__(self) -> int:
        return len(self.content)

    def __repr__(self) -> str:
        where = f"\nReport: {self.folder / 'report.html'}" if self.folder else ""
        # Names come from files, and must not steer the terminal.
        text = self._summary(self.content) + where
        return "".join(c if c.isprintable() or c == "\n" else " " for c in text)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart. Without the base, its links
        # would lead to the notebook's own address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width:100%;height:720px;border:0;resize:vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'
