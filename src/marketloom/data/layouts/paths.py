"""Ready-made paths: a long table of `path`, `step`, perhaps `time`, and channels."""

import numpy as np

from marketloom.core.paths import Paths
from marketloom.data.arrays import last_of_runs
from marketloom.data.columns.rows import all_rows
from marketloom.data.columns.time_columns import find_timing
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import NO_STAMP
from marketloom.data.tables import Table
from marketloom.data.tables.cells import is_numeric


def fits(table: Table, reading: Reading) -> bool:
    return table.has("path", "step")


def read(table: Table, reading: Reading) -> list[Paths]:
    """The table's paths, refused by row unless they are complete and of one length."""
    path, step, time = table.column("path"), table.find("step"), table.find("time")
    timing = None if time is None else find_timing(table, reading, [time])
    label = table.column(reading.column["label"]) if "label" in reading.column else None
    channels = [table.column(name) for name in (*reading.price, *reading.symbol)]
    if not (channels := channels or table.numeric_columns(besides=[path, step, time, label])):
        raise table.error("has path and step, but no column of values")
    step = step if timing else table.column("step")
    numbers = [column for column in (step, *channels) if column is not None]
    texts = [] if label is None else [label]
    (numbers if is_numeric(table.sample[path]) else texts).append(path)
    rows = all_rows(table, reading, timing, numbers, texts)
    steps = rows.stamps if step is None else rows.numbers[step]
    order = _by_path(table, rows.texts[path].codes if path in texts else rows.numbers[path], steps)
    values = np.stack([rows.numbers[column][order] for column in channels], axis=-1)
    stamps, steps = rows.stamps[order], steps[order]
    faults = np.isnan(values).any(axis=2) | (stamps == NO_STAMP)
    faults[:, 1:] |= np.diff(steps) == 0
    if faults.any():
        row = table.row_text(order[faults].min())
        raise table.error(f"{row} lacks a value or repeats a step; paths must be complete")
    dates, times = (None, steps) if timing is None else timing.dates_and_times(stamps)
    labels = None
    if label is not None:
        labels = rows.texts[label].values[rows.texts[label].codes[order[:, 0]]]
    names = tuple(table.names[column] for column in channels)
    return [Paths(values, times[0] if (times == times[0]).all() else times, names, dates, labels)]


def _by_path(table: Table, paths: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(path, step) the rows, in order."""
    order: np.ndarray = np.flatnonzero(~np.isnan(steps))
    turns, onward = np.diff(paths[order]), np.diff(steps[order]) > 0
    if not ((turns > 0) | ((turns == 0) & onward)).all():
        order = order[np.lexsort((steps[order], paths[order]))]
    lengths = np.diff(last_of_runs(paths[order]), prepend=-1)
    if not len(order) or lengths.min() != lengths.max():
        sizes = f"{lengths.min()} to {lengths.max()}" if len(order) else "no"
        raise table.error(f"its paths have {sizes} steps; they need one length. Is it cut short?")
    return order.reshape(len(lengths), -1)


LAYOUT = Layout("paths", fits, read)
