"""Tell what unnamed columns hold from how their values relate."""

import numpy as np

from marketloom.data.columns.numbers import sampled
from marketloom.data.tables import Table


def roles_by_content(table: Table, numeric: list[int], decimal: str | None) -> dict[str, int]:
    """The roles of two or more numeric columns, if they are bars or quotes."""
    values = np.array([sampled(table, column, decimal) for column in numeric[:4]])
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.size and len(values) == 4 and _are_bars(values):
        roles = dict(zip(("open", "high", "low", "close", "volume"), numeric, strict=False))
        table.notes.append("no header: columns taken as open, high, low, close, volume (--column)")
        return roles
    bid, ask = values[:2]
    if values.size and np.mean(bid <= ask) > 0.95 and np.allclose(bid, ask, rtol=0.01):
        table.notes.append("no header: columns taken as bid, ask (--column)")
        return {"bid": numeric[0], "ask": numeric[1]}
    raise table.error(
        "no header tells what the columns hold; give their numbers, as in "
        f"--price {table.names[numeric[0]]} --column volume={table.names[numeric[1]]}"
    )


def _are_bars(values: np.ndarray) -> bool:
    """Whether one of the first three columns is the high and another the low."""
    edges = values.max(axis=0), values.min(axis=0)
    bounded = all((values[:3] == edge).mean(axis=1).max() > 0.95 for edge in edges)
    return bounded and np.allclose(edges[1], edges[0], rtol=0.5)
