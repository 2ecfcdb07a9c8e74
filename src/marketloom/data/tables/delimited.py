"""CSV and other delimited text. It stays text until each column's meaning is known."""

import duckdb

from marketloom.data.options import Reading
from marketloom.data.tables.commas import true_separator
from marketloom.data.tables.sources import Source
from marketloom.data.tables.table import (
    SAMPLE_ROWS,
    Cursor,
    Table,
    first_rows,
    quoted,
    quoted_path,
)

_PARALLEL_BYTES = 8_000_000
_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd"}


def open_delimited(source: Source, cursor: Cursor, reading: Reading) -> Table:
    file = source.content
    size = file.stat().st_size
    options = (
        f"{quoted_path(file)}, header=false, null_padding=true, quote='\"', escape='\"', "
        f"comment='', encoding='{reading.encoding or 'utf-8'}', parallel={size > _PARALLEL_BYTES}, "
        f"compression='{_COMPRESSIONS.get(file.suffix.lower(), 'none')}'"
    )

    def split_at(given: str | None) -> tuple[str, str, list[list[str]]]:
        delimiter = "" if given is None else f", delim={quoted(given)}"
        separator, skip, width = _sniff(cursor, options + delimiter)
        columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width + 1))
        relation = (
            f"read_csv({options}, strict_mode=false, auto_detect=false, hive_partitioning=false, "
            f"delim={quoted(separator)}, skip={skip}, columns={{{columns}}})"
        )
        return separator, relation, first_rows(cursor, relation, width)

    separator, relation, rows = split_at(None)
    if rows and len(rows[0]) == 1:
        separator, relation, rows = split_at(" ")
    if separator == "," and (other := true_separator(rows, reading.decimal, source.label)) != ",":
        separator, relation, rows = split_at(other)
    table = Table.of_text(source, cursor, relation, rows)
    row_bytes = sum(len("".join(cells)) / len(cells) + 1 for cells in table.sample)
    table.rows, table.ragged = int(size / row_bytes), True
    return table


def _sniff(cursor: Cursor, options: str) -> tuple[str, int, int]:
    """The separator, the lines to skip, and the number of columns."""
    query = (
        "SELECT Delimiter, SkipRows, len(Columns) FROM "
        f"sniff_csv({options}, all_varchar=true, sample_size={SAMPLE_ROWS}, strict_mode="
    )
    # Only the strict sniffer sees past quotes, and only the lenient one past mixed line ends.
    try:
        return cursor.execute(query + "true)").fetchall()[0]
    except duckdb.InvalidInputException:
        return cursor.execute(query + "false)").fetchall()[0]
