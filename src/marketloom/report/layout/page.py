"""A report as plain parts, and its rendering as one self-contained page. All text is escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from marketloom import __version__
from marketloom.core.words import number
from marketloom.report.layout.charts import Chart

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
    """What the reader sees first: `headline`, `lead`, `tiles`, `points`, then small `notes`."""

    headline: str
    tone: Tone = "plain"
    points: Sequence[str] = ()
    points_title: str = ""
    notes: Sequence[str] = ()
    tiles: Sequence[Tile] = ()
    lead: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers or `Marked`. The first `text_columns` are aligned left."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    text_columns: int = 1


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs (strings), tables, lists and charts; charts share rows."""

    title: str
    blocks: Sequence[str | Table | Bullets | Chart]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    verdict: Verdict
    sections: Sequence[Section]

    def html(self) -> str:
        return _template().render(page=self, version=__version__)


@cache
def _template() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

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
