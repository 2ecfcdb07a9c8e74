"""Data frames, arrays and workbooks as Arrow tables."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.data.series import listed
from marketloom.data.sources import Source

if TYPE_CHECKING:
    import pyarrow as pa


def arrow_table(source: Source) -> pa.Table:
    """A pandas, Polars, Arrow or NumPy object, or a Feather or .npy file."""
    import pandas as pd
    import pyarrow as pa

    content = source.content
    try:
        if isinstance(content, Path) and content.suffix.lower() == ".npy":
            content = np.load(content, allow_pickle=False)
        elif isinstance(content, Path):
            content = pd.read_feather(content)
        if isinstance(content, np.ndarray):
            content = _array_frame(content)
        for method in ("collect", "to_frame"):
            if hasattr(type(content), method):
                content = getattr(content, method)()
        if isinstance(content, pd.DataFrame):
            table = _from_pandas(content)
        elif hasattr(content, "__arrow_c_stream__"):
            table = pa.table(content)
        else:
            raise TypeError(f"{type(content).__name__} is not a path, a data frame or an array")
    except (pa.ArrowException, TypeError, ValueError, EOFError) as error:
        raise DataError(f"{source.label} cannot be read as a table: {error}") from None
    if not table.num_rows or not table.num_columns:
        raise DataError(f"{source.label} has no rows")
    return table


def _array_frame(array: np.ndarray) -> Any:
    import pandas as pd

    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim not in (1, 2, 3):
        raise ValueError(f"shape {array.shape} is not (times, assets) or (paths, times, assets)")
    array = array[:, None] if array.ndim == 1 else array
    names = tuple(f"x{column + 1}" for column in range(array.shape[-1]))
    if array.ndim == 3:
        return Paths(array, np.arange(array.shape[1]), names)
    return pd.DataFrame(array, columns=names).infer_objects()


def _from_pandas(frame: Any) -> pa.Table:
    import pandas as pd
    import pyarrow as pa

    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [
        (level.name or "", level) for level in levels if level.name or level.dtype.kind != "i"
    ]
    names, arrays = [], []
    for name, values in (*columns, *frame.items()):
        parts = name if isinstance(name, tuple) else (name,)
        names.append(" ".join(map(str, parts)).strip())
        if isinstance(values.dtype, pd.PeriodDtype):
            values = pd.PeriodIndex(values).to_timestamp()
        mixed = values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype)
        arrays.append(pa.array(values.astype("string") if mixed else values, from_pandas=True))
    return pa.table(arrays, names=names)


def sheet_table(source: Source, sheet: str | None) -> tuple[pa.Table, list[str]]:
    """A workbook's sheet as text, and a note of which was taken: by default the longest."""
    import pandas as pd
    import pyarrow as pa

    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = pd.read_excel(source.content, None, header=None, dtype=str, engine="openpyxl")
    # A damaged workbook fails anywhere in the zip, XML and spreadsheet layers.
    except Exception as error:
        raise DataError(f"{source.label} is not a readable workbook ({error})") from None
    names = sorted(sheets, key=lambda name: -len(sheets[name]))
    rivals = [name for name in names if 2 * len(sheets[name]) > len(sheets[names[0]])]
    if sheet not in (None, *names) or (sheet is None and len(rivals) > 1):
        raise DataError(f"{source.label} has the sheets {listed(names)}; choose one with --sheet")
    cells = sheets[sheet or names[0]]
    if cells.empty:
        raise DataError(f"{source.label} is empty")
    arrays = [pa.array(values, pa.string(), from_pandas=True) for _, values in cells.items()]
    notes = [f"read the sheet {sheet or names[0]!r} of {len(names)} (--sheet)"] * (len(names) > 1)
    return pa.table(arrays, names=[f"c{i}" for i in range(len(arrays))]), notes
