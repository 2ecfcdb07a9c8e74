"""The ways in which tables lay data out: a file for each, and an entry in `LAYOUTS`."""

from typing import Any

from marketloom.data.layouts import (
    binance,
    crsp,
    databento,
    fields,
    lobster,
    paths,
    prices,
    runs,
    side_by_side,
    snapshots,
)
from marketloom.data.layouts.layout import Content, Layout
from marketloom.data.options import Reading
from marketloom.data.tables import Source, Table

# The first that fits is taken, so the most general of each content comes last.
LAYOUTS = [
    lobster.LAYOUT,
    fields.LAYOUT,
    runs.LAYOUT,
    paths.LAYOUT,
    snapshots.LAYOUT,
    binance.LAYOUT,
    crsp.LAYOUT,
    databento.LAYOUT,
    side_by_side.LAYOUT,
    prices.LAYOUT,
]


def layout_of(table: Table, reading: Reading, *, or_field: bool = False) -> Layout:
    """A table's layout. A field is also prices by position, so it counts only if asked for."""
    layouts = (layout for layout in LAYOUTS if or_field or layout.holds != "field")
    return next(layout for layout in layouts if layout.fits(table, reading))


def read_as(content: Content, table: Table, reading: Reading) -> list[Any]:
    """A table read as this content. If no layout fits, the most general says what is missing."""
    layouts = [layout for layout in LAYOUTS if layout.holds == content]
    layout = next((layout for layout in layouts if layout.fits(table, reading)), layouts[-1])
    return list(layout.read(table, reading))


def paired(sources: list[Source]) -> list[Source]:
    """A source for each table to read, where some layouts take two files."""
    for layout in LAYOUTS:
        sources = layout.paired(sources)
    return [source._replace(among=len(sources)) for source in sources]
