"""Ready-made paths: a long table of `path`, `step`, perhaps `time`, and channels."""

from __future__ import annotations

from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.data.fetch import fetch
from marketloom.data.layout import column_named
from marketloom.data.names import plain
from marketloom.data.numbers import is_numeric
from marketloom.data.reading import Reading
from marketloom.data.series import NO_STAMP, SECOND, last_of_runs, listed
from marketloom.data.sources import sources_of
from marketloom.data.stamps import find_timing
from marketloom.data.tables import Table, opened


def holds_paths(table: Table) -> bool:
    """Whether a table has the columns of ready-made paths."""
    return {"path", "step"} <= set(map(plain, table.names))


def read_paths(data: Any, reading: Reading | None = None) -> Paths:
    """The paths in `data`, which may also be an array of shape (paths, times, channels)."""
    if isinstance(data, Paths):
        return data
    reading = reading or Reading()
    parts = []
    with sources_of(data) as sources:
        for source in sources:
            with opened(source, reading) as table:
                parts.append(_paths_of(table, reading))
    if len({(part.channels, part.values.shape[1]) for part in parts}) > 1:
        raise DataError(
            f"the paths of {listed([s.label for s in sources])} differ in channels or length"
        )
    return Paths.concatenate(parts) if len(parts) > 1 else parts[0]


def _paths_of(table: Table, reading: Reading) -> Paths:
    path, step = column_named(table, "path"), column_named(table, "step")
    time = [c for c, name in enumerate(table.names) if plain(name) == "time"][:1]
    timing = find_timing(table, reading, time) if time else None
    label = [column_named(table, name) for role, name in reading.column.items() if role == "label"]
    channels = [column_named(table, name) for name in (*reading.price, *reading.symbol)] or [
        column
        for column, name in enumerate(table.names)
        if name and column not in (path, step, *time, *label) and is_numeric(table.sample[column])
    ]
    if not channels:
        raise table.error("has path and step, but no column of values")
    numbered = is_numeric(table.sample[path])
    numbers, texts = [step, *channels, *[path] * numbered], [*label, *[path] * (not numbered)]
    (rows,) = fetch(table, reading, timing, numbers, texts)
    steps = rows.numbers[step]
    keys = rows.numbers[path] if numbered else rows.texts[path][0]
    order: np.ndarray = np.flatnonzero(~np.isnan(steps))
    turns, onward = np.diff(keys[order]), np.diff(steps[order]) > 0
    if not ((turns > 0) | ((turns == 0) & onward)).all():
        order = order[np.lexsort((steps[order], keys[order]))]
    lengths = np.diff(last_of_runs(keys[order]), prepend=-1)
    if not len(order) or lengths.min() != lengths.max():
        sizes = f"{lengths.min()} to {lengths.max()}" if len(order) else "no"
        raise table.error(f"its paths have {sizes} steps; they need one length. Is it cut short?")
    order = order.reshape(len(lengths), -1)
    values = np.stack([rows.numbers[column][order] for column in channels], axis=-1)
    stamps = rows.stamps[order]
    faults = np.isnan(values).any(axis=2) | (stamps == NO_STAMP)
    faults[:, 1:] |= np.diff(steps[order]) == 0
    if faults.any():
        row = table.preamble + order[faults].min() + 1
        raise table.error(f"row {row:,} lacks a value or repeats a step; paths must be complete")
    dates = None
    if timing is None:
        times = steps[order]
    elif timing.clock == "steps":
        times = stamps / SECOND
    else:
        dates, times = stamps[:, 0].view("M8[us]").copy(), (stamps - stamps[:, :1]) / SECOND
    labels = [names[codes[order[:, 0]]] for codes, names in map(rows.texts.__getitem__, label)]
    names = tuple(table.names[column] for column in channels)
    shared = (times == times[0]).all()
    return Paths(values, times[0] if shared else times, names, dates, labels[0] if labels else None)
