"""Open any file or frame as a table that DuckDB can query, with its header found."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import duckdb

from marketloom.core.errors import DataError
from marketloom.core.threads import thread_count
from marketloom.data.options import Reading
from marketloom.data.tables.delimited import open_delimited
from marketloom.data.tables.sources import Source, sources_of
from marketloom.data.tables.table import Cursor, Table
from marketloom.data.tables.typed import open_frame, open_json, open_parquet
from marketloom.data.tables.workbooks import open_workbook

__all__ = ["Source", "Table", "opened", "sources_of"]

_OPENERS = {
    "text": open_delimited,
    "parquet": open_parquet,
    "json": open_json,
    "workbook": open_workbook,
    "frame": open_frame,
}


@contextmanager
def opened(source: Source, reading: Reading) -> Iterator[Table]:
    """The source's table. Whatever DuckDB refuses inside the block becomes a `DataError`."""
    with _database(os.getpid(), thread_count()).cursor() as cursor:
        try:
            if isinstance(source.content, Path) and not source.content.stat().st_size:
                raise DataError(f"{source.label} is empty")
            yield _OPENERS[source.format](source, cursor, reading)
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except (duckdb.Error, OSError, UnicodeError) as error:
            raise DataError(f"{source.label}: {_explain(str(error))}") from None


@cache
def _database(process: int, threads: int) -> Cursor:
    database = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
    database.execute("SET GLOBAL TimeZone = 'UTC'")
    # Sharing subexpressions would run the slow parse of odd numbers on every row.
    database.execute("SET GLOBAL disabled_optimizers = 'common_subexpressions'")
    return database


def _explain(error: str) -> str:
    if re.search(r"unicode|utf-?(8|16)|encod", error, re.I):
        return "the text is in another encoding; pass --encoding utf-16 or --encoding latin-1"
    return f"cannot be read as a table ({error.strip().splitlines()[0][:200]})"
