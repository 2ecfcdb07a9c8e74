"""Trading hours as the stamps themselves show them, on the exchange's clock."""

from typing import cast

import numpy as np

from marketloom.core.hours import DAY, Hours
from marketloom.data.arrays import last_of_runs
from marketloom.data.series import SECOND, WHOLE_DAY, Edge


def observed_hours(
    local: np.ndarray,
    activity: np.ndarray,
    step: float,
    edge: Edge | None,
    bar_seconds: float,
    simulated: bool,
) -> tuple[Hours, Edge | None]:
    """The hours that most days keep, and what the stamps mark where the hours' roundness tells.

    `step` is the length of the bars, or 0 for events.
    """
    start = _exact_day_start(local, step) if simulated else day_start(local)
    if start is None:
        # Bars of several hours need not be laid from midnight.
        opens = float(local[0] / SECOND % -step) if step else 0.0
        return Hours(opens + 0.0, opens + DAY), edge
    dawn = int(start * SECOND)
    firsts, lasts = (
        ((local[rows] - dawn) % WHOLE_DAY + dawn) / SECOND for rows in day_edges(local, start)
    )
    first = np.quantile(firsts, 0.25, method="lower")
    last = np.quantile(lasts, 0.75, method="higher")
    if step:
        spans = {"start": (first, last + step), "end": (first - step, last)}
        if edge is None and step < 900:
            # An auction has a row of its own, at one end or the other.
            spans["either"] = (first, last)
    else:
        unit = bar_seconds if DAY % bar_seconds == 0 else 60
        # A closing print just after a round time does not open another bar.
        spill = last % 300 < min(1, last - first)
        spans = {"start": (first // unit * unit, (last // unit + (not spill)) * unit)}
    roundest = max(spans, key=lambda way: sum(map(_roundness, spans[way])))
    way = edge or roundest
    opens, closes = (float(time - DAY * np.ceil(spans[way][1] / DAY - 1)) for time in spans[way])
    traded = local if simulated else local[activity > 0]
    clock = (traded / SECOND - opens) % DAY + opens
    enough = len(firsts) > 2 or simulated
    breaks = _breaks(clock[clock <= closes], step, way, len(firsts), simulated) if enough else ()
    return Hours(opens, closes, breaks), None if way == "either" else cast(Edge, way)


def day_start(local: np.ndarray) -> float | None:
    """The middle of the longest daily pause, or None if trading goes round the clock."""
    minutes = local // (60 * SECOND)
    counts = np.bincount(minutes[last_of_runs(minutes)] % 1440)
    busy = 60.0 * np.flatnonzero(counts > 0.1 * counts.max())
    usual = float(np.median(np.diff(busy))) if len(busy) > 1 else 0
    return _longest_pause(busy, max(899, 1.5 * usual))


def _exact_day_start(local: np.ndarray, step: float) -> float | None:
    return _longest_pause(np.unique(local % WHOLE_DAY) / SECOND, step)


def _longest_pause(clocks: np.ndarray, above: float) -> float | None:
    pauses = np.diff(clocks, append=clocks[0] + DAY)
    longest = len(pauses) - 1 - pauses[::-1].argmax()
    return (clocks[longest] + pauses[longest] / 2) % DAY if pauses[longest] > above else None


def day_edges(local: np.ndarray, start: float) -> tuple[np.ndarray, np.ndarray]:
    """Each day's first and last row, for days that begin at `start`."""
    lasts = last_of_runs((local - int(start * SECOND)) // WHOLE_DAY)
    return np.append(0, lasts[:-1] + 1), lasts


def _roundness(clock: float) -> int:
    return sum(clock % unit == 0 for unit in (60, 300, 900, 1800))


def _breaks(
    clock: np.ndarray, step: float, way: str, days: int, exact: bool
) -> tuple[tuple[float, float], ...]:
    """Up to three pauses that nearly every day shares: of ten minutes or more, unless `exact`."""
    slots, counts = np.unique(clock if step else clock // 60 * 60, return_counts=True)
    slots = slots[counts > (0.1 * days if step else 0)]
    rows = np.flatnonzero(np.diff(slots) >= (step or 60) + (1 if exact else 600))
    if len(rows) > 3 and not exact:
        return ()
    after, before = {"start": (step or 60, 0), "end": (0, step), "either": (0, 0)}[way]
    return tuple((float(slots[row] + after), float(slots[row + 1] - before)) for row in rows)
