"""Read a field on a grid: order books, or a table of time, position and value."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from marketloom.core.errors import DataError, SettingError
from marketloom.core.model import check_whole
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.data.books import level_columns
from marketloom.data.depth import depth_profiles, read_books
from marketloom.data.field_tables import field_of, joined_fields, names_field
from marketloom.data.lobster import Pair, paired
from marketloom.data.reading import Reading
from marketloom.data.ready import holds_paths, read_paths
from marketloom.data.series import count_of, listed
from marketloom.data.sources import sources_of
from marketloom.data.tables import opened

LEVELS = 10


def holds_field(data: Any, reading: Reading | None = None) -> bool:
    """Whether `data` holds books, or a table with columns of position and value."""
    return _form(data, reading or Reading()) in ("book", "long")


def read_field(
    data: Any,
    reading: Reading | None = None,
    *,
    seconds: float | None = None,
    levels: int | None = None,
) -> Paths:
    """The field in `data`, with a channel for each position, named as `core.grid.Grid` has them.

    Books are sampled every `seconds` (1) at `levels` a side (10, or as many as they have). A table
    has a row for each time and position, and a `path` column if it holds separate runs. Ready-made
    paths are taken as they are.
    """
    reading = reading or Reading()
    form = _form(data, reading)
    if form == "book":
        return _sizes(data, reading, seconds, levels)
    if form == "paths":
        return read_paths(data, reading)
    with sources_of(data) as sources:
        parts = []
        for source in sources:
            with opened(source, reading) as table:
                parts.append(field_of(table, reading))
        labels = listed([source.label for source in sources])
    if len({part.channels for part in parts}) > 1:
        raise DataError(f"{labels} differ in their positions; put them on one grid")
    return parts[0] if len(parts) == 1 else joined_fields(parts, labels)


def _form(data: Any, reading: Reading) -> str:
    if isinstance(data, Paths):
        return "paths"
    with sources_of(data) as sources:
        first = paired(sources)[0]
        if isinstance(first, Pair):
            return "book"
        with opened(first, reading) as table:
            if names_field(table, reading):
                return "long"
            if holds_paths(table):
                return "paths"
            return "other" if level_columns(table) is None else "book"


def _sizes(data: Any, reading: Reading, seconds: float | None, levels: int | None) -> Timeline:
    seconds = (reading.bar_seconds or 1) if seconds is None else seconds
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise SettingError(f"seconds must be a number, not {seconds!r}")
    books = read_books(data, reading)
    deepest = min(book.bid_sizes.shape[1] for book in books)
    levels = min(deepest, LEVELS) if levels is None else check_whole("levels", levels, 1, 1000)
    if levels > deepest:
        raise DataError(
            f"{books[0].source} has {count_of(deepest, 'level')} a side, but {levels} are needed; "
            "give deeper books, or fit with fewer (--set levels=)"
        )
    found = depth_profiles(books, seconds, levels)
    note = f"took the book every {seconds:g} s, at {levels} of its {deepest} levels a side"
    sizes = slice(2 * levels)
    values, channels = found.values[..., sizes], found.channels[sizes]
    return replace(found, values=values, channels=channels, notes=(*found.notes, note))
