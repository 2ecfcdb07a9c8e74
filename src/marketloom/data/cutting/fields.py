"""Read a field on a grid: order books, or a table of time, position and value."""

from dataclasses import replace
from typing import Any

import numpy as np

from marketloom.core.checks import check_whole
from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.core.words import count_of
from marketloom.data.cutting.depth import depth_profiles
from marketloom.data.options import Reading
from marketloom.data.readers import content_of, read_books, read_each, read_paths

LEVELS = 10


def holds_field(data: Any, reading: Reading | None = None) -> bool:
    """Whether `data` holds books, or a table with columns of position and value."""
    return content_of(data, reading or Reading()) in ("book", "field")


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
    content = content_of(data, reading)
    if content == "book":
        return _sizes(data, reading, seconds, levels)
    if content == "paths":
        return read_paths(data, reading)
    parts = read_each("field", data, reading)
    if len({part.channels for part in parts}) > 1:
        raise DataError("the files differ in their positions; put them on one grid")
    return parts[0] if len(parts) == 1 else _joined(parts)


def _joined(parts: list[Paths]) -> Paths:
    """Files that follow each other in time as one path; otherwise each as its own paths."""
    if len({part.dates is None for part in parts}) == 1 and all(len(p) == 1 for p in parts):
        dates = [part.dates[0] for part in parts if part.dates is not None]
        offsets = [(date - min(dates)) / np.timedelta64(1, "s") for date in dates]
        clocks = [p.times + at for p, at in zip(parts, offsets or [0] * len(parts), strict=True)]
        order = np.argsort([clock[0] for clock in clocks])
        times = np.concatenate([clocks[n] for n in order])
        if (np.diff(times) > 0).all():
            values = np.hstack([parts[n].values for n in order])
            return replace(parts[order[0]], values=values, times=times)
    if len({part.values.shape[1] for part in parts}) > 1:
        raise DataError("the files overlap in time, but as separate runs they differ in length")
    return Paths.concatenate(parts)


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
