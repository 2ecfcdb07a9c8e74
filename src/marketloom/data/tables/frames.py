"""Data frames and arrays, in memory or in their own files, as Arrow tables."""

from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy import pyarrow as pa

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.data.tables.sources import Source

# An unnamed index of smaller integers only numbers the rows.
_EARLIEST_NUMERIC_DATE = 19000101


def arrow_table(source: Source) -> pa.Table:
    """A pandas, Polars, Arrow or NumPy object, or a Feather, Parquet or .npy file."""
    content = source.content
    try:
        if isinstance(content, Path):
            loaders = {".npy": np.load, ".feather": pd.read_feather, ".arrow": pd.read_feather}
            content = loaders.get(content.suffix.lower(), pd.read_parquet)(content)
        if isinstance(content, np.ndarray):
            content = array_paths(content) if content.ndim == 3 else _array_frame(content)
        elif isinstance(content, list | dict):
            content = pd.DataFrame(content)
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


def array_paths(array: np.ndarray) -> Paths:
    """An array of shape (paths, times, channels), with channels x1, x2, ..."""
    return Paths(array, np.arange(array.shape[1]), _names(array))


def _array_frame(array: np.ndarray) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim not in (1, 2):
        raise ValueError(f"shape {array.shape} is not (times, assets) or (paths, times, assets)")
    array = array[:, None] if array.ndim == 1 else array
    return pd.DataFrame(array, columns=_names(array)).infer_objects()


def _names(array: np.ndarray) -> tuple[str, ...]:
    return tuple(f"x{column + 1}" for column in range(array.shape[-1]))


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    index = [
        (level.name or "", level)
        for level in levels
        if level.name or level.dtype.kind != "i" or level.min() >= _EARLIEST_NUMERIC_DATE
    ]
    names, arrays = [], []
    for name, values in (*index, *frame.items()):
        parts = name if isinstance(name, tuple) else (name,)
        names.append(" ".join(map(str, parts)).strip())
        if isinstance(values.dtype, pd.PeriodDtype):
            values = pd.PeriodIndex(values).to_timestamp()
        mixed = values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype)
        arrays.append(pa.array(values.astype("string") if mixed else values, from_pandas=True))
    return pa.table(arrays, names=names)
