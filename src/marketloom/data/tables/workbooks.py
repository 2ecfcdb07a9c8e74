"""A workbook's sheet, as text."""

import warnings
from functools import lru_cache
from io import BytesIO

lazy import pandas as pd
lazy import pyarrow as pa

from marketloom.core.errors import DataError
from marketloom.core.words import listed
from marketloom.data.options import Reading
from marketloom.data.tables.sources import Source
from marketloom.data.tables.table import Cursor, Table, first_rows


def open_workbook(source: Source, cursor: Cursor, reading: Reading) -> Table:
    """The sheet that `reading` names, or else the one that is much the longest."""
    try:
        sheets = _sheets(source.content.read_bytes())
    # A damaged workbook fails anywhere in the zip, XML and spreadsheet layers.
    except Exception as error:
        raise DataError(f"{source.label} is not a readable workbook ({error})") from None
    names = sorted(sheets, key=lambda name: -len(sheets[name]))
    rivals = [name for name in names if 2 * len(sheets[name]) > len(sheets[names[0]])]
    if reading.sheet not in (None, *names) or (reading.sheet is None and len(rivals) > 1):
        raise DataError(f"{source.label} has the sheets {listed(names)}; choose one with --sheet")
    name = reading.sheet or names[0]
    if not len(sheets[name]):
        raise DataError(f"{source.label} is empty")
    cursor.register("sheet", sheets[name])
    rows = first_rows(cursor, "sheet", sheets[name].num_columns)
    table = Table.of_text(source, cursor, "sheet", rows)
    table.rows = len(sheets[name])
    if len(names) > 1:
        table.notes.append(f"read the sheet {name!r} of {len(names)} (--sheet)")
    return table


# Parsing is slow, and most jobs open a file once for its kind and once for its rows.
@lru_cache(maxsize=1)
def _sheets(workbook: bytes) -> dict[str, pa.Table]:
    with warnings.catch_warnings(action="ignore"):
        sheets = pd.read_excel(BytesIO(workbook), None, header=None, dtype=str, engine="openpyxl")
    return {
        name: pa.table({f"c{i}": pa.array(cells[i], pa.string(), from_pandas=True) for i in cells})
        for name, cells in sheets.items()
    }
