"""Run a table's query, and answer for the cells that did not parse."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy import pyarrow as pa

from marketloom.core.errors import DataError
from marketloom.core.threads import parallel_map
from marketloom.data.clocks.zones import in_zone
from marketloom.data.columns.numbers import UNREADABLE, is_decorated, number_sql
from marketloom.data.columns.timing import Timing
from marketloom.data.options import Reading
from marketloom.data.series import NO_STAMP, SECOND
from marketloom.data.tables import Table
from marketloom.data.tables.header import too_long

MAX_ROWS = 200_000_000
BATCH_ROWS = 1_000_000
_LARGEST = 1e100
_EARLIEST = np.datetime64("1600", "us").astype(np.int64)
_LATEST = np.datetime64("100000", "us").astype(np.int64)


class Texts(NamedTuple):
    """A column of text: row i holds `values[codes[i]]`."""

    codes: np.ndarray
    values: np.ndarray


class Rows(NamedTuple):
    """Rows in file order, by column. Missing stamps are `NO_STAMP`, and missing numbers NaN."""

    stamps: np.ndarray
    offsets: np.ndarray | None
    numbers: dict[int, np.ndarray]
    texts: dict[int, Texts]


def all_rows(
    table: Table,
    reading: Reading,
    timing: Timing | None,
    numbers: Iterable[int],
    texts: Iterable[int] = (),
    optional: Collection[int] = (),
) -> Rows:
    """The times, and these columns. Without a `timing`, rows are steps.

    Garbled cells in those `numbers` that are `optional` never stop the reading.
    """
    if table.rows > MAX_ROWS and not table.limit:
        raise table.error(f"about {table.rows:,} rows is past the limit of {MAX_ROWS:,}")
    (rows,) = batches(table, reading, timing, numbers, texts, optional, whole=True)
    return rows


def batches(
    table: Table,
    reading: Reading,
    timing: Timing | None,
    numbers: Iterable[int],
    texts: Iterable[int] = (),
    optional: Collection[int] = (),
    *,
    whole: bool = False,
) -> Iterator[Rows]:
    """`all_rows`, a batch at a time."""
    numbers, texts = list(numbers), list(texts)
    worded = [column for column in numbers if table.types[column] == "VARCHAR"]
    decorated = {column for column in worded if is_decorated(table, column, reading.decimal)}
    done = 0
    while True:
        select = {
            f"n{column}": number_sql(table, column, reading.decimal, decorated=column in decorated)
            for column in numbers
        }
        for batch in _query(table, select | _other_columns(table, timing, texts), done, whole):
            rows = _converted(table, timing, batch, done)
            # A price may pass 1,000 only after the first rows, and gain a thousands mark there.
            if late := {c for c in set(worded) - decorated if UNREADABLE in rows.numbers[c]}:
                decorated |= late
                break
            _settle_garbled(table, timing, rows, done, optional)
            done += len(rows.stamps)
            yield rows
        else:
            return


def _other_columns(table: Table, timing: Timing | None, texts: Sequence[int]) -> dict[str, str]:
    select = {f"t{column}": f"coalesce(trim(c{column}::VARCHAR), '')" for column in texts}
    if timing:
        select["stamp"] = f"coalesce({timing.stamp}, ({NO_STAMP + 1} - 1)::BIGINT)"
    if timing and timing.written:
        select["written"] = f"coalesce({timing.written}, 0)"
    if table.ragged:
        select["long"] = f"coalesce(c{len(table.names)} <> '', false)"
    return select


def _query(table: Table, select: dict[str, str], done: int, whole: bool) -> Iterator[pa.Table]:
    """The rows after the header and the `done` that follow it."""
    skip = table.preamble + done
    columns = ", ".join(f'{sql} AS "{name}"' for name, sql in select.items())
    limit = f"LIMIT {table.preamble + table.limit}" if table.limit else ""
    result = table.cursor.sql(f"SELECT {columns} FROM {table.relation} {limit}")
    if whole:
        yield result.to_arrow_table().slice(skip)
        return
    for batch in result.to_arrow_reader(BATCH_ROWS):
        if skip < len(batch):
            yield pa.table(batch.slice(skip))
        skip = max(0, skip - len(batch))


def _converted(table: Table, timing: Timing | None, batch: pa.Table, done: int) -> Rows:
    def array(name: str) -> np.ndarray:
        return np.require(batch[name].to_numpy(), requirements="W")

    def coded(name: str) -> Texts:
        column = batch[name].combine_chunks().dictionary_encode()
        return Texts(column.indices.to_numpy(), np.array(column.dictionary.to_pylist()))

    names = [name for name in batch.schema.names if name[0] != "t"]
    arrays = dict(zip(names, parallel_map(array, names), strict=True))
    if table.ragged and arrays["long"].any():
        raise too_long(table.source.label, table.preamble + done + int(arrays["long"].argmax()))
    stamps = arrays["stamp"] if timing else (done + np.arange(len(batch))) * SECOND
    if timing and len(stamps) and not _EARLIEST < stamps.min() <= stamps.max() < _LATEST:
        stamps[(stamps <= _EARLIEST) | (stamps >= _LATEST)] = NO_STAMP
    written = in_zone(stamps, timing.zone) if timing and timing.zone else arrays.get("written")
    offsets = None if written is None else ((written - stamps) // SECOND).astype(np.int32)
    return Rows(
        stamps,
        offsets=offsets if offsets is not None and offsets.any() else None,
        numbers={int(name[1:]): values for name, values in arrays.items() if name[0] == "n"},
        texts={int(name[1:]): coded(name) for name in batch.schema.names if name[0] == "t"},
    )


def _settle_garbled(
    table: Table, timing: Timing | None, rows: Rows, done: int, optional: Collection[int]
) -> None:
    """A few garbled cells become missing; more than that means a form was misjudged."""
    allowed = max(1, (table.rows if table.limit else len(rows.stamps)) // 1000)
    undated = rows.stamps == NO_STAMP

    def refuse(columns: Iterable[int], row: int, what: str) -> DataError:
        cells = " ".join(table.cell(column, done + row) for column in columns)
        return table.error(f"{cells!r} in {table.row_text(done + row)} is not {what}")

    for column, values in rows.numbers.items():
        infinite = (values > _LARGEST) | (values < -_LARGEST)
        if infinite.any():
            garbled = np.flatnonzero((values == UNREADABLE) & ~undated)
            if (
                len(garbled) > allowed
                and table.types[column] == "VARCHAR"
                and column not in optional
            ):
                raise refuse([column], garbled[0], "a number; correct it, or check --decimal")
            values[infinite] = np.nan
    if timing and undated.any():
        filled = np.logical_or.reduce([~np.isnan(values) for values in rows.numbers.values()])
        garbled = np.flatnonzero(undated & filled)
        # One more, for a row of totals.
        if len(garbled) > allowed + 1:
            raise refuse(timing.columns, garbled[0], "a time like the first rows'; check --dates")
