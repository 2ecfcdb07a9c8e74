"""Tables whose columns have names and types of their own: frames, Parquet and JSON."""

lazy import pyarrow as pa
lazy from pyarrow import ArrowException
lazy from pyarrow.parquet import read_metadata

from marketloom.core.errors import DataError
from marketloom.data.options import Reading
from marketloom.data.tables.frames import arrow_table
from marketloom.data.tables.sources import Source
from marketloom.data.tables.table import Cursor, Table, by_column, first_rows, quoted_path


def open_frame(source: Source, cursor: Cursor, reading: Reading) -> Table:
    arrow = arrow_table(source)
    cursor.register("frame", arrow.rename_columns([f"c{i}" for i in range(arrow.num_columns)]))
    table = _typed(source, cursor, "frame", arrow.num_rows, arrow.column_names)
    table.zones = _zones(arrow.schema)
    return table


def open_parquet(source: Source, cursor: Cursor, reading: Reading) -> Table:
    try:
        metadata = read_metadata(source.content)
        schema = metadata.schema.to_arrow_schema()
    except ArrowException as error:
        raise DataError(f"{source.label} is not a readable Parquet file ({error})") from None
    # Only pandas knows that these integers are dates.
    if b'"period[' in (schema.metadata or {}).get(b"pandas", b""):
        return open_frame(source, cursor, reading)
    scan = f"read_parquet({quoted_path(source.content)})"
    table = _typed(source, cursor, scan, metadata.num_rows)
    table.zones = _zones(schema)
    return table


def open_json(source: Source, cursor: Cursor, reading: Reading) -> Table:
    scan = f"read_json({quoted_path(source.content)})"
    rows = cursor.execute(f"SELECT count(*) FROM {scan}").fetchall()[0][0]
    table = _typed(source, cursor, scan, rows)
    if rows == 1 and any(kind.endswith((")", "]", "JSON")) for kind in table.types):
        raise table.error("JSON must be a list of records; save it with orient='records'")
    return table


def _typed(
    source: Source, cursor: Cursor, scan: str, rows: int, names: list[str] | None = None
) -> Table:
    if not rows:
        raise DataError(f"{source.label} has no rows")
    described = cursor.execute(f"DESCRIBE SELECT * FROM {scan}").fetchall()
    names, types = names or [column[0] for column in described], [column[1] for column in described]
    relation = f"{scan} AS t({', '.join(f'c{i}' for i in range(len(names)))})"
    sample = by_column(first_rows(cursor, relation, len(names)))
    numbered = any(names == [str(i + first) for i in range(len(names))] for first in (0, 1))
    return Table(source, cursor, relation, names, types, sample, rows, headed=not numbered)


def _zones(schema: pa.Schema) -> dict[int, str]:
    zones = (getattr(kind, "tz", None) for kind in schema.types)
    return {column: zone for column, zone in enumerate(zones) if zone}
