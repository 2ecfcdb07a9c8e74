"""The regular hours of well-known exchanges, and which of them a series trades in."""

import numpy as np

from marketloom.core.hours import DAY, Hours
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, Series
from marketloom.data.zones import in_zone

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
_HOURS = [(zone, Reading(hours=text).given_hours()) for zone, text in _EXCHANGES]


def matching_exchange(
    series: Series, activity: np.ndarray, zone: str | None
) -> tuple[str | None, Hours] | None:
    """The zone to convert stamps to, if any, and the hours that the activity fits."""
    step = series.interval or 0
    minutes, rows = np.unique(series.stamps // (60 * SECOND), return_inverse=True)
    stamps, activity = minutes * 60 * SECOND, np.bincount(rows, activity)
    tries: list[tuple[str | None, Hours | None]] = [(zone or home, hours) for home, hours in _HOURS]
    if series.clock == "naive":
        tries = [(None, hours) for _, hours in _HOURS] + ([] if zone else tries)
    profiles: dict[str | None, np.ndarray] = {}
    fits = []
    for home, hours in tries:
        if home not in profiles:
            local = in_zone(stamps, home or "UTC") // (60 * SECOND)
            profiles[home] = np.bincount(local % 1440, activity, 1440)
        if hours and (steepness := _fit(profiles[home], hours, step, series.stamps[0] / SECOND)):
            fits.append(((round(steepness), len(hours.breaks)), (home, hours)))
    return max(fits, key=lambda fit: fit[0])[1] if fits else None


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
            steepness, *(busy / max(quiet, busy / 100, 1e-300) for busy, quiet in sides)
        )
        hourly = [during(start + 1, max(59, bar)) for start in np.arange(opens, closes - 59, 30)]
        if steepness < 3 or min(hourly) < 0.02 * np.mean(hourly):
            return 0.0
        inside += during(opens, closes - opens + 11)
    return steepness if inside > 0.7 * profile.sum() else 0.0
