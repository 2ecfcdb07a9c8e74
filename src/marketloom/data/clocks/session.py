"""A series' session: its zones, its hours, and the edge that its stamps mark.

Activity by time of day is first compared with the hours of well-known exchanges, which also finds
the regular session inside extended hours. Failing that, the hours are those at which most days
start and stop, in whichever zones keep them still.
"""

from typing import NamedTuple, cast

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY, Hours, format_clock
from marketloom.data.clocks.bar_edge import bar_edge
from marketloom.data.clocks.exchanges import matching_exchange
from marketloom.data.clocks.observed import observed_hours
from marketloom.data.clocks.summer_time import (
    AS_WRITTEN,
    Zones,
    landmarks,
    shifted_days,
    steadier_zones,
)
from marketloom.data.clocks.zones import STAMP_ZONES
from marketloom.data.options import Reading
from marketloom.data.series import WHOLE_DAY, Edge, Series

_ENOUGH_ROWS = 400_000


class Session(NamedTuple):
    """Events, unlike bars, always have `start` for their `edge`."""

    zones: Zones
    hours: Hours
    edge: Edge
    notes: list[str]


def hours_text(hours: Hours) -> str:
    """Hours as `--hours` takes them."""
    edges = [format_clock(edge) for edge in (hours.open, *np.ravel(hours.breaks), hours.close)]
    return ",".join(f"{start}-{end}" for start, end in zip(edges[::2], edges[1::2], strict=True))


def find_session(series: Series, reading: Reading, bar_seconds: float) -> Session:
    """The session of an intraday series; whatever `reading` gives is taken as it is."""
    step = series.interval or 0
    if step:
        series = series.take(slice(-max(_ENOUGH_ROWS, int(3 * DAY / step)), None))
    volume = series.columns.get("volume") if series.kind != "book" else None
    activity = np.ones(len(series)) if volume is None else volume
    hours = reading.given_hours() or series.hours
    if series.clock == "utc" and reading.zone and hours:
        zones = Zones("UTC", reading.zone)
    elif series.clock == "naive" and (hours or series.simulated):
        zones = AS_WRITTEN
    else:
        zones, exchange_hours = _zones_and_hours(series, activity, reading.zone)
        hours = hours or exchange_hours
    local = zones.local(series.stamps)
    edge = cast(Edge | None, reading.stamps) or ("end" if series.simulated else series.edge)
    edge = edge if step else "start"
    if hours is None:
        hours, edge = observed_hours(local, activity, step, edge, bar_seconds, series.simulated)
    if edge is None:
        moves = np.abs(np.diff(series.prices, prepend=series.prices[0]))
        edge = bar_edge(hours, local, moves if volume is None else volume, step)
    notes = [_zones_text(zones, series), f"trading hours {hours_text(hours)} (--hours)"]
    if step:
        notes.append(f"stamps taken as each bar's {edge} (--stamps)")
    return Session(zones, hours, edge, notes)


def _zones_and_hours(
    series: Series, activity: np.ndarray, given: str | None
) -> tuple[Zones, Hours | None]:
    """The zones, and the hours if they are a well-known exchange's."""
    naive = series.clock == "naive"
    plain = AS_WRITTEN if naive else Zones("UTC", given or "UTC")
    written = [None, *([] if given else ["UTC"])] if naive else ["UTC"]
    match = matching_exchange(series, activity, written, given)
    zones, hours = (match.zones, match.hours) if match else (plain, None)
    if given and not naive:
        return zones, hours
    marks = landmarks(series.stamps)
    if not (shifted := shifted_days(marks, zones)):
        extended = len(marks) and np.median(np.ptp(marks, axis=1)) > WHOLE_DAY / 2
        if naive and extended and not match:
            # The regular session may still lie inside these hours, on another clock.
            inner = matching_exchange(series, activity, STAMP_ZONES, given, only_us=True)
            if inner and not shifted_days(marks, inner.zones):
                return inner.zones, inner.hours
        return zones, hours
    steady = steadier_zones(series, marks, given, shifted / 2)
    written = list(dict.fromkeys(pair.written for pair in steady))
    other = matching_exchange(series, activity, written, given)
    steeper = other and (not match or other.steepness >= match.steepness)
    if other and steeper and shifted_days(marks, other.zones) <= shifted / 2:
        return other.zones, other.hours
    # One odd day proves nothing, unless it also reveals an exchange.
    if match or shifted == 1:
        return zones, hours
    if not steady:
        raise DataError(
            f"the hours of {series.name} move by an hour, as daylight saving does to stamps in "
            "another zone; pass --zone and --stamp-zone, or --hours"
        )
    return min(steady, key=lambda pair: STAMP_ZONES.index(pair.written)), None


def _zones_text(zones: Zones, series: Series) -> str:
    days = f"days are in {zones.exchange} time (--zone)"
    if series.clock == "utc":
        return days
    if zones.written == zones.exchange:
        return "stamps taken as exchange time (--stamp-zone)"
    return f"stamps taken as {zones.written} (--stamp-zone); {days}"
