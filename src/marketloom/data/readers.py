"""The front door: any data to clean series, books or ready-made paths."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.core.words import listed
from marketloom.data.book import Book
from marketloom.data.cleaning import cleaned
from marketloom.data.cleaning.joining import joined, with_unique_names
from marketloom.data.cleaning.order import in_time_order
from marketloom.data.clocks.zones import to_utc
from marketloom.data.layouts import Content, layout_of, paired, read_as
from marketloom.data.layouts.prices import JUDGED_ROWS
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Source, Table, opened, sources_of
from marketloom.data.tables.frames import array_paths


def read(data: Any, reading: Reading | None = None) -> list[Series]:
    """Each instrument in `data`, cleaned and in time order.

    `data` is a file, a folder, a pandas or Polars frame, a NumPy array, a list of those, or a
    dict of frames by symbol. Files of one symbol join, and a symbol column splits. Series that
    were read before pass through.
    """
    if found := _already_read(data):
        return found
    reading = reading or Reading()
    found = joined(_from_each_table(data, reading, _series), strictly=bool(reading.name))
    names = [series.name for series in found]
    for name in reading.symbol:
        if name not in names:
            raise DataError(f"no series is called {name!r}; there are {listed(names, 12)}")
    found = [series for name in reading.symbol for series in found if series.name == name] or found
    return with_unique_names(parallel_map(lambda series: cleaned(series, reading.raw), found))


def read_books(data: Any, reading: Reading | None = None) -> list[Book]:
    """A book for each symbol of each file: LOBSTER, Databento MBP, Tardis or the like."""
    reading = reading or Reading()
    books = read_each("book", data, reading)
    chosen = [book for book in books if not reading.symbol or book.name in reading.symbol]
    if not chosen:
        names = listed([book.name for book in books])
        raise DataError(f"found no such book; there are {names or 'none'}")
    chosen = [replace(book, name=reading.name or book.name) for book in chosen]
    return sorted(chosen, key=lambda book: (book.name, book.stamps[0]))


def read_paths(data: Any, reading: Reading | None = None) -> Paths:
    """The paths in `data`, which may also be an array of shape (paths, times, channels)."""
    if isinstance(data, Paths):
        return data
    reading = reading or Reading()
    if _is_array_of_paths(data) and reading == Reading() and np.isfinite(data).all():
        return array_paths(data.astype(float))
    parts = read_each("paths", data, reading)
    if len({(part.channels, part.values.shape[1]) for part in parts}) > 1:
        raise DataError("the files' paths differ in channels or length; give files of one kind")
    return Paths.concatenate(parts) if len(parts) > 1 else parts[0]


def kind_of(
    data: Any, reading: Reading | None = None
) -> Literal["bars", "series", "paths", "book"]:
    """What `data` holds, judged by the first rows of its first table.

    `bars` are intraday rows with volumes or quotes, which suit `trading_days`; `series` are any
    other prices; `paths` are ready-made; a `book` has levels. `read` takes all but `paths`.
    """
    if isinstance(data, TradingDays):
        return "bars"
    if isinstance(data, Paths) or _is_array_of_paths(data):
        return "paths"
    if not (found := _already_read(data)[:1]):
        reading = reading or Reading()
        with _first_table(data, reading) as table:
            holds = layout_of(table, reading).holds
            if holds == "paths" or holds == "book":
                return holds
            found = read_as("prices", replace(table, limit=JUDGED_ROWS), reading)
    series = max(found, key=len, default=None)
    traded = series is not None and {"volume", "mid"} & series.columns.keys() and series.intraday
    return "bars" if traded else "series"


def content_of(data: Any, reading: Reading) -> Content:
    """What the layout of the first table in `data` holds, where a field is among the choices."""
    if isinstance(data, Paths) or _is_array_of_paths(data):
        return "paths"
    with _first_table(data, reading) as table:
        return layout_of(table, reading, or_field=True).holds


def read_each(content: Content, data: Any, reading: Reading) -> list[Any]:
    """Every table in `data`, read as this content."""
    return _from_each_table(data, reading, lambda table, reading: read_as(content, table, reading))


def _from_each_table[Item](
    data: Any, reading: Reading, function: Callable[[Table, Reading], list[Item]]
) -> list[Item]:
    def items(source: Source) -> list[Item]:
        with opened(source, reading) as table:
            return function(table, reading)

    with sources_of(data) as sources:
        return [item for found in parallel_map(items, paired(sources)) for item in found]


@contextmanager
def _first_table(data: Any, reading: Reading) -> Iterator[Table]:
    with sources_of(data) as sources, opened(paired(sources)[0], reading) as table:
        yield table


def _series(table: Table, reading: Reading) -> list[Series]:
    """A table's series, each in time order."""
    holds = layout_of(table, reading).holds
    if holds == "paths":
        raise table.error("holds ready-made paths, where prices over time are needed")
    found = [
        item.series() if isinstance(item, Book) else item for item in read_as(holds, table, reading)
    ]
    # A totals row or a repeated header looks like a symbol with no usable rows.
    empty = [series.name for series in found if not len(series)]
    if not (found := [series for series in found if len(series)]):
        raise table.error("no row has both a time and a price")
    if empty:
        found[0] = found[0].noted(f"left out {listed(empty)}: no prices")
    if reading.name:
        found = [replace(series, name=reading.name) for series in found]
    if reading.stamp_zone:
        found = [to_utc(series, reading.stamp_zone) for series in found]
    return [in_time_order(series) for series in found]


def _already_read(data: Any) -> list[Series]:
    items = list(data) if isinstance(data, list | tuple) else [data]
    return items if all(isinstance(item, Series) for item in items) else []


def _is_array_of_paths(data: Any) -> bool:
    numbers = isinstance(data, np.ndarray) and data.dtype.kind in "fiu"
    return numbers and data.ndim == 3 and data.size > 0
