"""Tables whose columns are only numbered, and may be assets, paths or times."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.data.book import Book
from marketloom.data.columns.rows import all_rows
from marketloom.data.columns.time_columns import find_timing
from marketloom.data.layouts import layout_of, paired, prices
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Source, Table, opened, sources_of

FEWEST_COLUMNS = 8
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")
_MOST_OTHER_COLUMNS = 2


def read_matrix(data: Any, reading: Reading) -> Timeline | None:
    """The numbers as written, with a channel for each column; None for any other kind of data.

    That is a 2-D array, or one table with columns such as `sim_0`, `sim_1` and so on. Missing
    values are NaN.
    """
    if reading.price or reading.symbol or reading.column:
        return None
    with sources_of(data) as sources:
        return _of_source(sources[0], reading) if len(paired(sources)) == 1 else None


def _of_source(source: Source, reading: Reading) -> Timeline | None:
    content = source.content
    if isinstance(content, Series | Book | Paths):
        return None
    if isinstance(content, Path) and content.suffix.lower() == ".npy":
        with suppress(ValueError, EOFError):
            content = np.load(content)
    # A query of thousands of columns is slow, and numbers in memory need none.
    if _is_plain_frame(content):
        content = content.to_numpy()
    if isinstance(content, np.ndarray):
        wide = content.ndim == 2 and content.shape[1] >= FEWEST_COLUMNS and len(content) > 1
        return _timeline(content) if wide and content.dtype.kind in "fiu" else None
    with opened(source, reading) as table:
        numbered = _numbered(table.names)
        if numbered and layout_of(table, reading, or_field=True) is prices.LAYOUT:
            return _of_table(table, numbered, reading)
    return None


def _is_plain_frame(content: Any) -> bool:
    """Whether it is a pandas frame of numbered columns alone, with no dates in its index."""
    if type(getattr(content, "index", None)).__name__ != "RangeIndex" or content.ndim != 2:
        return False
    names = list(map(str, content.columns))
    floats = all(isinstance(kind, np.dtype) and kind.kind == "f" for kind in set(content.dtypes))
    return floats and _numbered(names) == list(range(len(names)))


def _numbered(names: Sequence[str]) -> list[int]:
    """The columns that count on under one name, in that order, if that is nearly all of them."""
    if not names or not (last := _NUMBERED.fullmatch(names[-1])):
        return []
    matches = enumerate(map(_NUMBERED.fullmatch, names))
    columns = {int(match[2]): c for c, match in matches if match and match[1] == last[1]}
    many = len(columns) >= max(FEWEST_COLUMNS, len(names) - _MOST_OTHER_COLUMNS)
    counting = max(columns) - min(columns) < len(columns)
    return [columns[number] for number in sorted(columns)] if many and counting else []


def _of_table(table: Table, numbered: list[int], reading: Reading) -> Timeline | None:
    timing = find_timing(table.renamed(table.names[: max(min(numbered), 1)]), reading)
    if timing and not table.headed:
        return None  # a vendor's bars
    rows = all_rows(table, reading, timing, numbered)
    if len(rows.stamps) < 2:
        return None
    order = np.argsort(rows.stamps, kind="stable")
    values = np.stack([rows.numbers[column][order] for column in numbered], axis=1)
    # Numbers as a header, or as an index, look like any others.
    values = values[1:] if _counts(values[0]) and not timing else values
    if _counts(values[:, 0]):
        values, numbered = values[:, 1:], numbered[1:]
    matrix = replace(_timeline(values), channels=tuple(table.names[c] for c in numbered))
    if timing is None:
        return matrix
    dates, times = timing.dates_and_times(rows.stamps[None, order])
    return replace(matrix, times=times[0], dates=dates)


def _counts(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _timeline(values: np.ndarray) -> Timeline:
    channels = tuple(map(str, range(values.shape[1])))
    return Timeline(values[None], np.arange(len(values)), channels)
