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
from marketloom.data.observed import observed_hours, shifted_days
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, WHOLE_DAY, Series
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
            slice(-max(_ENOUGH_ROWS, int(3 * DAY / (series.interval or DAY))), None)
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
    if zone is None and (series.clock == "utc" or (hours is None and shifted_days(series.stamps))):
        zone = _steadiest_zone(series, reading.zone)
    if zone is None:
        notes.append("stamps taken as exchange time (--stamp-zone)")
    else:
        assumed = "stamps taken as UTC (--stamp-zone); " * (series.clock == "naive")
        notes.append(f"{assumed}days are in {zone} time (--zone)")
    local = in_zone(series.stamps, zone or "UTC")
    stamps = "start" if not step else reading.stamps or ("end" if series.simulated else None)
    if hours is None:
        hours, stamps = observed_hours(local, activity, step, stamps, bar_seconds, series.simulated)
    stamps = stamps or _stamps_within(hours, local, activity, step)
    notes.append(f"trading hours {hours_text(hours)} (--hours)")
    if step:
        notes.append(f"stamps taken as each bar's {stamps} (--stamps)")
    return Session(zone, hours, stamps, notes)


def _steadiest_zone(series: Series, given: str | None) -> str:
    if given or not shifted_days(series.stamps):
        return given or "UTC"
    shifted = {zone: shifted_days(in_zone(series.stamps, zone)) for zone in _SUMMER_TIME_RULES}
    # In the wrong zone, a short daily pause is smeared until it cannot be seen.
    steadier = {zone: days for zone, days in shifted.items() if days is not None}
    if min(steadier.values(), default=np.inf) > (shifted_days(series.stamps) or 0) / 2:
        raise DataError(
            f"the hours of {series.name} move by an hour, as daylight saving does to stamps in "
            "another zone; pass --zone and --stamp-zone, or --hours"
        )
    return min(steadier, key=steadier.__getitem__)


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
    return float(signs.sum() / np.sqrt(max(1, int(np.count_nonzero(signs))))) if step < 900 else 0.0
