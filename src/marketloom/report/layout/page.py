"""A report as plain parts, and its rendering as one self-contained page. All text is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

lazy from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from marketloom import __version__
from marketloom.core.words import number
from marketloom.report.layout.charts import Chart

Saved = Mapping[str, Any]
"""A result, or a part of one, as `result.json` holds it."""

Tone = Literal["good", "warn", "bad", "plain"]


class Marked(NamedTuple):
    """A table cell in a tone's colour."""

    text: str
    tone: Tone


class Tile(NamedTuple):
    """One headline figure."""

    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Verdict:
    """What the reader sees first, in this order. `points` are lists, by their titles."""

    headline: str
    tone: Tone = "plain"
    lead: Sequence[str] = ()
    tiles: Sequence[Tile] = ()
    points: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def text(self) -> str:
        """All but the notes, for a terminal."""
        lines = [self.headline, *self.lead]
        for title, points in self.points.items():
            lines += [f"{title}:"] * bool(title and points) + [f"- {point}" for point in points]
        return "\n".join([*lines, *(f"{t.label}: {t.value} ({t.note})" for t in self.tiles)])


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers or `Marked`. The first `text_columns` are aligned left."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    text_columns: int = 1

    def lines(self) -> list[str]:
        """The header and the rows, aligned for a terminal."""
        rows = [
            [cell.text if isinstance(cell, Marked) else number(cell) for cell in row]
            for row in (self.header, *self.rows)
        ]
        rows = [[text.replace("\N{EM SPACE}", "  ") for text in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


Block = str | Table | Bullets | Chart


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs (strings), tables, lists and charts; charts share rows."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    verdict: Verdict
    sections: Sequence[Section]

    def html(self) -> str:
        return _template().render(page=self, version=__version__)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("marketloom.report.layout", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    environment.tests["part"] = lambda part, kind: type(part).__name__ == kind
    return environment.get_template("page.html")
