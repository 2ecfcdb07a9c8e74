"""Lay one series on its session's grid of bars, and leave out the days that are not whole."""

import numpy as np

from marketloom.core.days import SUMMED
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.words import count_of, listed
from marketloom.data.arrays import carried_forward, last_of_runs
from marketloom.data.clocks.session import Session
from marketloom.data.cutting.opens import fault_in_opens
from marketloom.data.series import SECOND, WHOLE_DAY, Series

MAX_BARS = 200_000_000
_CHANNELS = ("close", "volume", "trades", "mid", "spread", "depth")


def day_bars(
    series: Series, session: Session, seconds: float, raw: bool
) -> tuple[Paths, list[str]]:
    """One path for each whole day, and notes of what was filled and left out.

    Where the data shows each bar's first trade, the last channel is `open`, with NaN for none.
    """
    hours = session.hours
    times = hours.bar_ends(seconds)
    rows, day, bar = _place(series, session, seconds, len(times))
    notes = []
    if outside := len(series) - len(rows):
        notes.append(f"left out {count_of(outside, 'row')} of auctions or outside trading hours")
    ends = last_of_runs(day)
    dates = (day[ends] * WHOLE_DAY).view("M8[us]")
    shape = (len(dates), len(times))
    if shape[0] * shape[1] > MAX_BARS:
        raise DataError(
            f"{series.name} would make {shape[0] * shape[1]:,} bars, past the limit of "
            f"{MAX_BARS:,}; use fewer days or a larger --bar-seconds"
        )
    cells = np.repeat(np.arange(len(dates)), np.diff(ends, prepend=-1)) * len(times) + bar
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    columns = {name: series.columns[name] for name in _CHANNELS if name in series.columns}
    grids = {name: _grid(name, values[rows], cells, shape) for name, values in columns.items()}
    if {"close", "mid"} <= grids.keys():
        np.copyto(grids["close"], grids["mid"], where=np.isnan(grids["close"]))
    names = [name for name in _CHANNELS if name in grids and not np.isnan(grids[name]).any()]
    keep = np.ones(len(dates), bool)
    if len(dates) and not raw:
        for reason, bad in _faults(series, counts > 0, grids, seconds).items():
            if (bad := bad & keep).any():
                which = listed(list(dates[bad].astype("M8[D]")), 4)
                notes.append(f"left out {count_of(int(bad.sum()), 'day')} {reason}: {which}")
                keep &= ~bad
    if empty := int((counts[keep] == 0).sum()):
        notes.append(f"filled {count_of(empty, 'empty bar')} with the last price and no volume")
    if keep.any() and (opens := _opens(series, rows, cells, grids)) is not None:
        if fault := fault_in_opens(opens[keep], grids["close"][keep]):
            notes.append(f"ignored the bars' opens: they {fault}")
        else:
            names, grids["open"] = [*names, "open"], opens
    values = np.stack([grids[name] for name in names], axis=-1)
    days = Paths(values, times, tuple(names), dates, np.full(len(dates), series.name))
    return days if keep.all() else days[keep], notes


def _place(
    series: Series, session: Session, seconds: float, bars: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that fall in a bar, with the day and bar of each."""
    hours = session.hours
    local = session.zones.local(series.stamps) - round(hours.open * SECOND)
    day, since_open = np.divmod(local - (session.edge == "end"), WHOLE_DAY)
    inside = np.ones(len(day), bool)
    for start, end in reversed(hours.breaks):
        start, end = (round((edge - hours.open) * SECOND) for edge in (start, end))
        inside &= (since_open < start) | (since_open >= end)
        since_open[since_open >= end] -= end - start
    bar = since_open // round(seconds * SECOND)
    rows = np.flatnonzero(inside & (bar < bars))
    return rows, day[rows], bar[rows]


def _grid(name: str, values: np.ndarray, cells: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if name in SUMMED:
        return np.bincount(cells, values, shape[0] * shape[1]).astype(float).reshape(shape)
    known = ~np.isnan(values)
    if not known.all():
        values, cells = values[known], cells[known]
    last = last_of_runs(cells)
    grid = np.full(shape, np.nan)
    grid.ravel()[cells[last]] = values[last]
    # A late first trade is carried back to the open: yesterday's price would bring its gap along.
    return carried_forward(carried_forward(grid)[:, ::-1])[:, ::-1]


def _opens(
    series: Series, rows: np.ndarray, cells: np.ndarray, grids: dict[str, np.ndarray]
) -> np.ndarray | None:
    """The first trade of each bar, unless quotes say more."""
    source = series.columns.get("close" if series.kind == "ticks" and not series.merged else "open")
    if source is None or "spread" in grids or "close" not in grids or not len(cells):
        return None
    first = np.flatnonzero(np.diff(cells, prepend=-1))
    opens = np.full(grids["close"].shape, np.nan)
    opens.ravel()[cells[first]] = source[rows[first]]
    opens[~(opens > 0) | (grids.get("volume", 1) == 0)] = np.nan
    return opens


def _faults(
    series: Series, present: np.ndarray, grids: dict[str, np.ndarray], seconds: float
) -> dict[str, np.ndarray]:
    """For each reason to leave a day out, the days that it applies to."""
    bars = present.shape[1]
    position = np.arange(bars)
    holes = (position - np.maximum.accumulate(np.where(present, position, -1), axis=1)).max(axis=1)
    usual = np.quantile(holes, 0.25, method="lower") if len(holes) > 3 else 0
    faults = {"cut short or with a long gap": holes > max(bars / 10, 4 * usual, 1200 / seconds, 1)}
    if series.simulated:
        return faults
    if "volume" in grids and series.kind != "book":
        volume = grids["volume"]
        # After-hours trading fills a half day's afternoon, but with a trickle.
        late = volume[:, -max(1, bars // 8) :].sum(axis=1) / volume.sum(axis=1).clip(1e-300)
        faults["that closed early"] = late < np.median(late) / 12
        minutes = np.add.reduceat(volume, position[:: max(1, int(60 // seconds))], axis=1)
        idle = (minutes == 0).mean(axis=1)
        faults["with over half their volumes zero (--bar-seconds)"] = idle > 0.5
    price = grids[series.price_channel]
    faults["with flat prices"] = np.ptp(price, axis=1) == 0
    return faults
