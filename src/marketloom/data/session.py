"""Infer a market's clock: its zone, its hours, and whether stamps start or end their bars.

Activity by time of day is first compared with the hours of well-known exchanges, which also finds
the regular session inside extended hours. Failing that, the hours are those at which most days
start and stop, in whichever daylight-saving rule keeps them still.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY, Hours, format_clock
from marketloom.data.exchanges import matching_exchange
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, WHOLE_DAY, Series, last_of_runs
from marketloom.data.zones import in_zone

_SUMMER_TIME_RULES = ("America/New_York", "Europe/London", "Australia/Sydney")
_ENOUGH_ROWS = 400_000


class Session(NamedTuple):
    """`zone` is None where stamps are in exchange time already. Events have `start` stamps."""

    zone: str | None
    hours: Hours
    stamps: str
    notes: list[str]


def hours_text(hours: Hours) -> str:
    """Hours as `--hours` takes them."""
    edges = [format_clock(edge) for edge in (hours.open, *np.ravel(hours.breaks), hours.close)]
    return ",".join(f"{start}-{end}" for start, end in zip(edges[::2], edges[1::2], strict=True))


def find_session(series: Series, reading: Reading, bar_seconds: float) -> Session:
    """The session of an intraday series; whatever `reading` gives is taken as it is."""
    if series.kind == "bars" or len(series) < _ENOUGH_ROWS:
        series = series.take(
            slice(-max(_ENOUGH_ROWS, 3 * DAY // int(series.interval or DAY)), None)
        )
    step = series.interval or 0
    activity = series.columns.get("volume") if series.kind != "book" else None
    activity = np.ones(len(series)) if activity is None else activity
    hours = reading.given_hours() or series.hours
    zone = reading.zone if series.clock == "utc" else None
    notes = []
    if not series.simulated and (hours is None or (series.clock == "utc" and zone is None)):
        exchange = matching_exchange(series, activity, reading.zone)
        if exchange:
            zone, hours = exchange[0], hours or exchange[1]
    # Hours that move with the seasons betray stamps in UTC.
    if zone is None and (series.clock == "utc" or (hours is None and _shifted_days(series.stamps))):
        zone = _steadiest_zone(series, reading.zone)
    if zone is None:
        notes.append("stamps taken as exchange time (--stamp-zone)")
    else:
        assumed = "stamps taken as UTC (--stamp-zone); " * (series.clock == "naive")
        notes.append(f"{assumed}days are in {zone} time (--zone)")
    local = in_zone(series.stamps, zone or "UTC")
    stamps = "start" if not step else reading.stamps or ("end" if series.simulated else None)
    if hours is None:
        hours, stamps = _observed_hours(
            local, activity, step, stamps, bar_seconds, series.simulated
        )
    stamps = stamps or _stamps_within(hours, local, activity, step)
    notes.append(f"trading hours {hours_text(hours)} (--hours)")
    if step:
        notes.append(f"stamps taken as each bar's {stamps} (--stamps)")
    return Session(zone, hours, stamps, notes)


def _steadiest_zone(series: Series, given: str | None) -> str:
    if given or not _shifted_days(series.stamps):
        return given or "UTC"
    shifted = {zone: _shifted_days(in_zone(series.stamps, zone)) for zone in _SUMMER_TIME_RULES}
    # In the wrong zone, a short daily pause is smeared until it cannot be seen.
    steadier = {zone: days for zone, days in shifted.items() if days is not None}
    if min(steadier.values(), default=np.inf) > (_shifted_days(series.stamps) or 0) / 2:
        raise DataError(
            f"the hours of {series.name} move by an hour, as daylight saving does to stamps in "
            "another zone; pass --zone and --stamp-zone, or --hours"
        )
    return min(steadier, key=steadier.__getitem__)


def _day_start(local: np.ndarray) -> float | None:
    """The middle of the longest daily pause, or None if trading goes round the clock."""
    minutes = np.unique(local // (60 * SECOND))
    counts = np.bincount(minutes % 1440, minlength=1440)
    busy = np.flatnonzero(counts > 0.1 * counts.max())
    pauses = np.diff(busy, append=busy[0] + 1440)
    if pauses.max() < max(15, 1.5 * np.median(pauses)) and len(busy) > 1:
        return None
    longest = len(pauses) - 1 if pauses[-1] == pauses.max() else pauses.argmax()
    return 60.0 * (busy[longest] + pauses[longest] / 2) % DAY


def _edges(local: np.ndarray, start: float) -> tuple[np.ndarray, np.ndarray]:
    """The clock time of each day's first and last row, for days that begin at `start`."""
    days = (local - int(start * SECOND)) // WHOLE_DAY
    last = last_of_runs(days)
    first = np.append(0, last[:-1] + 1)
    return tuple((local[rows] - days[rows] * WHOLE_DAY) / SECOND for rows in (first, last))  # type: ignore[return-value]


def _shifted_days(local: np.ndarray) -> int | None:
    """How many days, beyond one, both open and close an hour away from the usual times."""
    start = _day_start(local)
    if start is None:
        return None
    opens, closes = (edge - np.quantile(edge, 0.5, method="lower") for edge in _edges(local, start))
    shifted = (abs(abs(opens) - 3600) < 120) & (abs(opens - closes) < 240)
    return max(0, int(shifted.sum()) - 1)


def _observed_hours(
    local: np.ndarray,
    activity: np.ndarray,
    step: float,
    stamps: str | None,
    bar_seconds: float,
    simulated: bool,
) -> tuple[Hours, str | None]:
    start = _day_start(local)
    if simulated:
        clocks = np.unique(local % WHOLE_DAY) / SECOND
        pauses = np.diff(clocks, append=clocks[0] + DAY)
        longest = len(pauses) - 1 if pauses[-1] == pauses.max() else pauses.argmax()
        start = (clocks[longest] + pauses[longest] / 2) % DAY if pauses.max() > step else None
    if start is None:
        # Bars of several hours need not be laid from midnight.
        offset = local[0] / SECOND % step if step else 0
        return Hours(offset - step * bool(offset), DAY + offset - step * bool(offset)), stamps
    firsts, lasts = _edges(local, start)
    first, last = (
        np.quantile(firsts, 0.25, method="lower"),
        np.quantile(lasts, 0.75, method="higher"),
    )
    if not step:
        unit = bar_seconds if DAY % bar_seconds == 0 else 60
        # A closing print just after a round time does not open another bar.
        spill = last % 300 < min(1, last - first)
        spans = {"start": (first // unit * unit, (last // unit + (not spill)) * unit)}
    else:
        spans = {"start": (first, last + step), "end": (first - step, last)}
        if stamps is None and step < 900:
            spans["either"] = (first, last)
    chosen = stamps or max(spans, key=lambda way: sum(map(_roundness, spans[way])))
    opens, closes = spans[chosen]
    traded = local if simulated else local[activity > 0]
    clock = (traded / SECOND - opens) % DAY + opens
    days = len(firsts)
    breaks = _breaks(clock[clock <= closes], step, chosen, days) if days > 2 or simulated else []
    shift = DAY * np.ceil(closes / DAY - 1)
    pauses_ = tuple((float(a - shift), float(b - shift)) for a, b in breaks)
    return Hours(
        float(opens - shift), float(closes - shift), pauses_
    ), None if chosen == "either" else chosen


def _roundness(clock: float) -> int:
    return sum(clock % unit == 0 for unit in (60, 300, 900, 1800))


def _breaks(clock: np.ndarray, step: float, way: str, days: int) -> list[tuple[float, float]]:
    """Pauses of ten minutes or more that nearly every day shares."""
    slots, counts = np.unique(clock if step else clock // 60 * 60, return_counts=True)
    slots = slots[counts > (0.1 * days if step else 0)]
    rows = np.flatnonzero(np.diff(slots) >= (step or 60) + 600)
    if len(rows) > 3:
        return []
    after, before = {"start": (step or 60, 0), "end": (0, step), "either": (0, 0)}[way]
    return [(slots[row] + after, slots[row + 1] - before) for row in rows]


def _stamps_within(hours: Hours, local: np.ndarray, activity: np.ndarray, step: float) -> str:
    clock = local % WHOLE_DAY

    def at(seconds: float) -> np.ndarray:
        return activity[clock == round(seconds % DAY * SECOND)]

    opening, closing = at(hours.open), at(hours.close)
    round_the_clock = hours.close - hours.open == DAY
    if round_the_clock:
        if (
            clock[0] == (hours.open + step) % DAY * SECOND
            and clock[-1] == hours.close % DAY * SECOND
        ):
            return "end"
    elif all(map(len, around := [at(hours.open - step), opening, at(hours.open + step)])):
        # With extended hours, the rush at the open shows which bar is the session's first.
        before, on, after = map(np.median, around)
        if on * on != before * after:
            return "start" if on * on > before * after else "end"
    elif not len(opening) / 2 <= len(closing) <= 2 * len(opening):
        return "start" if len(opening) > len(closing) else "end"
    lead = _lead_of_round_times(local, activity, step)
    return "end" if lead < (-3 if round_the_clock or not len(opening) else 3) else "start"


def _lead_of_round_times(local: np.ndarray, activity: np.ndarray, step: float) -> float:
    """The t statistic of how far bars stamped on a quarter hour out-trade the next bar.

    Algorithms and news make the bar that starts on a round time the busier.
    """
    rows = np.flatnonzero((local[:-1] % (900 * SECOND) == 0) & (np.diff(local) == step * SECOND))
    signs = np.sign(activity[rows] - activity[rows + 1])
    return float(signs.sum() / np.sqrt(max(1, np.count_nonzero(signs)))) if step < 900 else 0.0
