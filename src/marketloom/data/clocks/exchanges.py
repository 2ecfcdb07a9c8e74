"""The regular hours of well-known exchanges, and which of them a series trades in."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from marketloom.core.hours import DAY, Hours
from marketloom.data.arrays import last_of_runs
from marketloom.data.clocks.summer_time import AS_WRITTEN, Zones
from marketloom.data.options import parse_spans
from marketloom.data.series import SECOND, Series

_EXCHANGES = [
    ("America/New_York", "09:30-16:00"),
    ("America/Chicago", "08:30-15:00"),
    ("Europe/London", "08:00-16:30"),
    ("Europe/Berlin", "09:00-17:30"),
    ("Asia/Hong_Kong", "09:30-12:00,13:00-16:00"),
    ("Asia/Shanghai", "09:30-11:30,13:00-15:00"),
    ("Asia/Tokyo", "09:00-11:30,12:30-15:30"),
    ("Asia/Tokyo", "09:00-11:30,12:30-15:00"),
    ("Asia/Seoul", "09:00-15:30"),
    ("Asia/Taipei", "09:00-13:30"),
    ("Asia/Kolkata", "09:15-15:30"),
    ("Asia/Singapore", "09:00-12:00,13:00-17:00"),
    ("Australia/Sydney", "10:00-16:00"),
]
_HOURS = [(zone, parse_spans("hours", text)) for zone, text in _EXCHANGES]
_MINUTE = 60 * SECOND
_STEEPEST = 100


class Match(NamedTuple):
    """`steepness` is how many times busier it is just inside `hours` than just outside."""

    zones: Zones
    hours: Hours
    steepness: int


def matching_exchange(
    series: Series,
    activity: np.ndarray,
    written: Sequence[str | None],
    zone: str | None,
    *,
    only_us: bool = False,
) -> Match | None:
    """The exchange whose hours the activity fits best, if any.

    Args:
        written: the zones that the stamps may be in, likeliest first. None is the exchange's own.
        zone: the exchange's zone, if it is known.
        only_us: try only New York's hours.
    """
    lasts = last_of_runs(series.stamps // _MINUTE)
    by_minute = np.add.reduceat(activity, np.append(0, lasts[:-1] + 1))

    @cache
    def profile(zones: Zones) -> np.ndarray:
        return np.bincount(zones.local(series.stamps[lasts]) // _MINUTE % 1440, by_minute, 1440)

    step, matches = series.interval or 0, []
    for stamp_zone in written:
        for home, hours in _HOURS[:1] if only_us else _HOURS:
            zones = Zones(stamp_zone, zone or home) if stamp_zone else AS_WRITTEN
            if steepness := round(_fit(profile(zones), hours, step, series.stamps[0] / SECOND)):
                matches.append(Match(zones, hours, steepness))
        if any(match.steepness == _STEEPEST for match in matches):
            break
    return max(matches, key=lambda match: (match.steepness, len(match.hours.breaks)), default=None)


def _fit(profile: np.ndarray, hours: Hours, step: float, stamp: float) -> float:
    """How steeply activity steps up and down at the edges of `hours`; 0 if they do not fit."""
    if step > 3600 or (step and (hours.open - stamp) % min(step, 900 if step < 1800 else step)):
        return 0.0
    bar = max(1, int(step // 60))
    width = max(15, bar)

    def during(start: float, minutes: float) -> float:
        return float(profile[np.arange(int(start), int(start + minutes)) % (DAY // 60)].sum())

    edges = np.array([hours.open, *np.ravel(hours.breaks), hours.close]) // 60
    inside, steepness = 0.0, np.inf
    for opens, closes in edges.reshape(-1, 2):
        # Auctions print for up to ten minutes after the close.
        sides = [
            (during(opens, width + bar), during(opens - width, width)),
            (during(closes - width, width + 1), during(closes + 11, width)),
        ]
        steepness = min(
            steepness, *(busy / max(quiet, busy / _STEEPEST, 1e-300) for busy, quiet in sides)
        )
        if steepness < 3:
            return 0.0
        hourly = [during(start + 1, max(59, bar)) for start in np.arange(opens, closes - 59, 30)]
        if min(hourly) < 0.02 * np.mean(hourly):
            return 0.0
        inside += during(opens, closes - opens + 11)
    return steepness if inside > 0.7 * profile.sum() else 0.0
