"""Tables written piece by piece, as CSV or Parquet by the file's ending."""

import csv
import io
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.core.output import whole_file

Columns = Mapping[str, np.ndarray]


def write_table(out: str | Path, pieces: Iterable[Columns], *, overwrite: bool = False) -> None:
    """Write the pieces one after another, holding only one in memory."""
    ending = Path(out).suffix.lower()
    if ending not in (".csv", ".parquet"):
        raise SettingError(f"{out} must end in .csv or .parquet")
    import pyarrow as pa
    from pyarrow.csv import CSVWriter, WriteOptions
    from pyarrow.parquet import ParquetWriter

    with whole_file(out, overwrite=overwrite) as draft, draft.open("wb") as file:
        tables = (pa.table({name: _arrow(piece[name]) for name in piece}) for piece in pieces)
        first = next(tables)
        if ending == ".csv":
            file.write(_csv_header(first.column_names))
            writer = CSVWriter(file, first.schema, write_options=WriteOptions(include_header=False))
        else:
            writer = ParquetWriter(file, first.schema)
        with writer:
            for table in chain([first], tables):
                writer.write_table(table)


def _arrow(column: np.ndarray) -> Any:
    import pyarrow as pa

    # Arrow lays only these out as NumPy does.
    if column.dtype not in ("f8", "f4", "i8", "i4", "M8[s]", "M8[ms]", "M8[us]", "M8[ns]"):
        return pa.array(column)
    # `pa.array` imports pandas, which takes a quarter of a short simulation's time.
    data = pa.py_buffer(np.ascontiguousarray(column).view(np.uint8))
    return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [None, data])


def _csv_header(names: list[str]) -> bytes:
    """A name that a spreadsheet would run as a formula gets an apostrophe before it."""
    line = io.StringIO()
    safe = ["'" * name.startswith(tuple("=+-@\t\r")) + name for name in names]
    csv.writer(line, lineterminator="\n").writerow(safe)
    return line.getvalue().encode()
