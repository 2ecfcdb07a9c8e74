"""What a job returns."""

import html
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from marketloom.core.folder import plain, write_result
from marketloom.core.words import printable
from marketloom.report.layout.page import Page


class Result(Mapping[str, Any]):
    """The content of `result.json`. It prints as a summary and shows as its report in a notebook.

    Attributes:
        content: the same keys, as a plain dict.
        model: the model that the job made, if any.
        folder: where the job's output is, if anywhere.
        html: the report, as one self-contained page.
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
        """`page` builds the report when it is first needed, and `summary` the printed lines."""
        self.content: dict[str, Any] = plain(content)
        self.folder = None if folder is None else Path(folder)
        self.model = model
        self._page, self._summary = page, summary

    @cached_property
    def html(self) -> str:
        return self._page(self.content).html()

    def write(self, folder: Path) -> None:
        """Write `result.json` and `report.html` into an existing folder."""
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
        return "\n".join(map(printable, (self._summary(self.content) + where).split("\n")))

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart. Without the base, its links
        # would lead to the notebook's own address.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width:100%;height:720px;border:0;resize:vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'
