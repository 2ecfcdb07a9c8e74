"""Run a table's one query, and answer for the cells that did not parse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.threads import parallel_map
from marketloom.data.header import too_long
from marketloom.data.numbers import UNREADABLE, number_sql
from marketloom.data.reading import Reading
from marketloom.data.series import NO_STAMP, SECOND
from marketloom.data.stamps import Timing
from marketloom.data.tables import Table

MAX_ROWS = 200_000_000
BATCH_ROWS = 1_000_000
_LARGEST = 1e100
_EARLIEST = np.datetime64("1600", "us").astype(np.int64)
_LATEST = np.datetime64("100000", "us").astype(np.int64)


class Rows(NamedTuple):
    """Rows in file order. `texts` has each text column as (codes, distinct values)."""

    stamps: np.ndarray
    offsets: np.ndarray | None
    numbers: dict[int, np.ndarray]
    texts: dict[int, tuple[np.ndarray, np.ndarray]]


def fetch(
    table: Table,
    reading: Reading,
    timing: Timing | None,
    numbers: Iterable[int],
    texts: Iterable[int] = (),
    *,
    batched: bool = False,
) -> Iterator[Rows]:
    """The table's rows, at once or in batches. Missing stamps are `NO_STAMP`, numbers NaN."""
    if table.rows > MAX_ROWS and not batched:
        raise table.error(f"about {table.rows:,} rows is past the limit of {MAX_ROWS:,}")
    select = {f"n{column}": number_sql(table, column, reading.decimal) for column in numbers}
    select |= {f"t{column}": f"coalesce(trim(c{column}::VARCHAR), '')" for column in texts}
    if timing:
        select["stamp"] = f"coalesce({timing.stamp}, ({NO_STAMP + 1} - 1)::BIGINT)"
    if timing and timing.offset:
        select["offset"] = f"coalesce({timing.offset}, 0)::INTEGER"
    if table.ragged:
        select["long"] = f"coalesce(c{len(table.names)} <> '', false)"
    columns = ", ".join(f'{sql} AS "{name}"' for name, sql in select.items())
    result = table.cursor.sql(f"SELECT {columns} FROM {table.relation}")
    batches = result.to_arrow_reader(BATCH_ROWS) if batched else [result.to_arrow_table()]
    skip, start = table.preamble, 0
    for batch in batches:
        rows = _convert(table, batch.slice(skip), start)
        _check(table, timing, rows, start)
        skip, start = 0, start + len(rows.stamps)
        yield rows


def _convert(table: Table, batch: Any, start: int) -> Rows:
    def plain_array(name: str) -> np.ndarray:
        return np.require(batch[name].to_numpy(zero_copy_only=False), requirements="W")

    def coded(name: str) -> tuple[np.ndarray, np.ndarray]:
        column = batch[name].combine_chunks() if hasattr(batch[name], "chunks") else batch[name]
        column = column.dictionary_encode()
        return column.indices.to_numpy(), np.array(column.dictionary.to_pylist())

    names = [name for name in batch.schema.names if name[0] != "t"]
    arrays = dict(zip(names, parallel_map(plain_array, names), strict=True))
    texts = {int(name[1:]): coded(name) for name in batch.schema.names if name[0] == "t"}
    if "long" in arrays and arrays["long"].any():
        row = table.preamble + start + int(arrays["long"].argmax()) + 1
        raise DataError(too_long(table.source.label, row))
    stamps = arrays["stamp"] if "stamp" in arrays else (start + np.arange(len(batch))) * SECOND
    numbers = {int(name[1:]): values for name, values in arrays.items() if name[0] == "n"}
    return Rows(stamps, arrays.get("offset"), numbers, texts)


def _check(table: Table, timing: Timing | None, rows: Rows, start: int) -> None:
    """A few garbled cells count as missing; more than that means a form was misjudged."""
    stamps = rows.stamps
    allowed = max(1, len(stamps) // 1000)

    def refuse(columns: Iterable[int], row: int, what: str) -> DataError:
        cells = " ".join(table.cell(column, start + row) for column in columns)
        return table.error(f"{cells!r} in row {table.preamble + start + row + 1:,} is not {what}")

    for column, values in rows.numbers.items():
        infinite = (values > _LARGEST) | (values < -_LARGEST)
        if infinite.any():
            garbled = np.flatnonzero((values == UNREADABLE) & (stamps != NO_STAMP))
            if len(garbled) > allowed and table.types[column] == "VARCHAR":
                raise refuse([column], garbled[0], "a number; correct it, or check --decimal")
            values[infinite] = np.nan
    if timing and len(stamps) and not _EARLIEST < stamps.min() <= stamps.max() < _LATEST:
        stamps[(stamps <= _EARLIEST) | (stamps >= _LATEST)] = NO_STAMP
        filled = np.logical_or.reduce([~np.isnan(values) for values in rows.numbers.values()])
        undated = np.flatnonzero((stamps == NO_STAMP) & filled)
        if len(undated) > allowed + 1:
            raise refuse(timing.columns, undated[0], "a time like the first rows'; check --dates")
