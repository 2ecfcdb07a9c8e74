"""Open any source as a table that DuckDB can query, with its header found.

Text is read as text, so that no value is guessed at before its column's meaning is known.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import duckdb

from marketloom.core.errors import DataError
from marketloom.core.threads import thread_count
from marketloom.data.commas import true_separator
from marketloom.data.frames import arrow_table, sheet_table
from marketloom.data.header import split_header
from marketloom.data.numbers import shown_mark
from marketloom.data.reading import Reading
from marketloom.data.sources import Source

_SAMPLE_ROWS = 600
_PARALLEL_BYTES = 8_000_000


@dataclass
class Table:
    """A table whose columns are called c0, c1, ... in SQL, so that no name reaches a query.

    Attributes:
        relation: SQL for all the rows, of which the first `preamble` are titles and headers.
        sample: the first cells of each column, as text.
        zones: the time zone of each column whose type carries one.
        ragged: whether one more column follows the named ones, to catch rows that are too long.
        rows: about how many rows there are.
    """

    source: Source
    cursor: duckdb.DuckDBPyConnection
    relation: str
    names: list[str]
    types: list[str]
    sample: list[list[str]]
    rows: int
    preamble: int = 0
    headed: bool = True
    ragged: bool = False
    zones: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def decimal_mark(self) -> str | None:
        """`point` or `comma`, if any of the first cells settles it."""
        return shown_mark(cell for cells in self.sample for cell in cells[:100])

    def error(self, problem: str) -> DataError:
        """An error that names this table's source."""
        return DataError(f"{self.source.label}: {problem}")

    def cell(self, column: int, row: int) -> str:
        """One cell as the source has it; `row` counts from the first after the header."""
        query = (
            f"SELECT c{column}::VARCHAR FROM {self.relation} LIMIT 1 OFFSET {self.preamble + row}"
        )
        return (self.cursor.execute(query).fetchall()[0][0] or "")[:60]


def quoted(text: str) -> str:
    """An SQL string."""
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def opened(source: Source, reading: Reading) -> Iterator[Table]:
    """The source's table. Whatever DuckDB refuses inside the block becomes a `DataError`."""
    with _database(os.getpid(), thread_count()).cursor() as cursor:
        try:
            yield _open(source, cursor, reading)
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except (duckdb.Error, OSError, UnicodeError) as error:
            raise DataError(f"{source.label}: {_explain(str(error))}") from None


@cache
def _database(process: int, threads: int) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    # Sharing subexpressions would run the slow parse of odd numbers on every row.
    database.execute("SET GLOBAL disabled_optimizers = 'common_subexpressions'")
    return database


def _explain(error: str) -> str:
    if re.search(r"unicode|utf-?(8|16)|encod", error, re.I):
        return "the text is in another encoding; pass --encoding utf-16 or --encoding latin-1"
    return f"cannot be read as a table ({error.strip().splitlines()[0][:200]})"


def _open(source: Source, cursor: duckdb.DuckDBPyConnection, reading: Reading) -> Table:
    content = source.content
    ending = content.suffix.lower() if isinstance(content, Path) else None
    if ending is not None and not content.stat().st_size:
        raise DataError(f"{source.label} is empty")
    if ending in (None, ".feather", ".arrow", ".npy"):
        arrow = arrow_table(source)
        cursor.register("frame", arrow.rename_columns([f"c{i}" for i in range(arrow.num_columns)]))
        table = _typed(source, cursor, "frame", arrow.column_names)
        zones = (getattr(kind, "tz", None) for kind in arrow.schema.types)
        table.zones = {column: zone for column, zone in enumerate(zones) if zone}
        return table
    if ending in (".xlsx", ".xlsm"):
        arrow, notes = sheet_table(source, reading.sheet)
        cursor.register("frame", arrow)
        table = _text(source, cursor, "frame", arrow.num_columns)
        table.notes += notes
        return table
    path = quoted(glob.escape(str(content.absolute())))
    if ending in (".parquet", ".pq"):
        return _parquet(source, cursor, path)
    if ending in (".json", ".jsonl", ".ndjson"):
        return _typed(source, cursor, f"read_json({path})")
    if ending in (".xls", ".ods", ".pkl", ".pickle", ".h5", ".hdf5", ".dbn", ".7z"):
        raise DataError(f"{source.label}: {ending} files are not read; save it as CSV or Parquet")
    return _delimited(source, cursor, path, reading)


def _parquet(source: Source, cursor: duckdb.DuckDBPyConnection, path: str) -> Table:
    table = _typed(source, cursor, f"read_parquet({path})")
    if any("TIME ZONE" in kind or "TZ" in kind for kind in table.types):
        from pyarrow.parquet import read_schema

        zones = (getattr(kind, "tz", None) for kind in read_schema(source.content).types)
        table.zones = {column: zone for column, zone in enumerate(zones) if zone}
    return table


def _typed(
    source: Source, cursor: duckdb.DuckDBPyConnection, scan: str, names: list[str] | None = None
) -> Table:
    described = cursor.execute(f"DESCRIBE SELECT * FROM {scan}").fetchall()
    relation = f"{scan} AS t({', '.join(f'c{i}' for i in range(len(described)))})"
    rows = _first_rows(cursor, relation)
    if not rows:
        raise DataError(f"{source.label} has no rows")
    count = cursor.execute(f"SELECT count(*) FROM {scan}").fetchall()[0][0]
    names = names or [column[0] for column in described]
    types = [column[1] for column in described]
    headed = names not in ([str(i + first) for i in range(len(names))] for first in (0, 1))
    return Table(source, cursor, relation, names, types, _by_column(rows), count, headed=headed)


def _delimited(
    source: Source, cursor: duckdb.DuckDBPyConnection, path: str, reading: Reading
) -> Table:
    size, encoding = source.content.stat().st_size, reading.encoding or "utf-8"
    packed = {".gz": "gzip", ".zst": "zstd"}.get(source.content.suffix.lower(), "none")
    options = (
        f"{path}, header=false, null_padding=true, quote='\"', escape='\"', comment='', "
        f"encoding='{encoding}', compression='{packed}', parallel={size > _PARALLEL_BYTES}"
    )
    separator, skip, width = _sniff(cursor, options)
    if width == 1:
        separator, skip, width = _sniff(cursor, options + ", delim=' '")
    if separator == ",":
        rows = _first_rows(cursor, _scan(options, separator, skip, width))
        if (other := true_separator(rows, reading.decimal, source.label)) != ",":
            separator, skip, width = _sniff(cursor, f"{options}, delim={quoted(other)}")
    table = _text(source, cursor, _scan(options, separator, skip, width), width)
    table.ragged = True
    row_bytes = sum(sum(map(len, cells)) / len(cells) + 1 for cells in table.sample)
    table.rows = int(size / row_bytes)
    return table


def _scan(options: str, separator: str, skip: int, width: int) -> str:
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width + 1))
    return (
        f"read_csv({options}, strict_mode=false, auto_detect=false, hive_partitioning=false, "
        f"delim={quoted(separator)}, skip={skip}, columns={{{columns}}})"
    )


def _sniff(cursor: duckdb.DuckDBPyConnection, options: str) -> tuple[str, int, int]:
    query = (
        "SELECT Delimiter, SkipRows, len(Columns) FROM "
        f"sniff_csv({options}, all_varchar=true, sample_size={_SAMPLE_ROWS}, strict_mode="
    )
    # Only the strict sniffer sees past quotes, and only the lenient one past mixed line ends.
    try:
        return cursor.execute(query + "true)").fetchall()[0]
    except duckdb.InvalidInputException:
        return cursor.execute(query + "false)").fetchall()[0]


def _text(source: Source, cursor: duckdb.DuckDBPyConnection, relation: str, width: int) -> Table:
    rows = [row[:width] for row in _first_rows(cursor, relation)]
    names, preamble, notes = split_header(rows, source.label)
    sample = _by_column(rows[preamble:])
    table = Table(source, cursor, relation, names, ["VARCHAR"] * width, sample, len(rows), preamble)
    table.notes = notes
    if not names:
        table.names, table.headed = [str(column + 1) for column in range(width)], False
    return table


def _first_rows(cursor: duckdb.DuckDBPyConnection, relation: str) -> list[list[str]]:
    query = f"SELECT COLUMNS(*)::VARCHAR FROM {relation} LIMIT {_SAMPLE_ROWS}"
    return [[(cell or "").strip() for cell in row] for row in cursor.execute(query).fetchall()]


def _by_column(rows: list[list[Any]]) -> list[list[str]]:
    return [list(column) for column in zip(*rows, strict=True)]
