"""Tables and notes for a notebook. Every piece of text is escaped."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

_SHOWN_AT_EACH_END = 5


def shown_rows(count: int) -> np.ndarray:
    """The first and last few of so many rows."""
    rows = np.r_[: min(count, _SHOWN_AT_EACH_END), max(0, count - _SHOWN_AT_EACH_END) : count]
    return np.unique(rows)


def table_html(
    title: str,
    columns: Mapping[str, Sequence[object] | np.ndarray],
    rows: np.ndarray | None = None,
    notes: Iterable[str] = (),
) -> str:
    """A titled table, whose `rows` are numbered as given, and a list of notes."""
    import pandas as pd

    table = pd.DataFrame(columns, index=rows).to_html(border=0, index=rows is not None, max_cols=12)
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return f"<div><b>{escape(title)}</b>{table}<ul>{items}</ul></div>"
