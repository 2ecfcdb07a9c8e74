"""Find the zones in which a market's hours keep still.

Stamps without a zone were written on some clock, and the market keeps its hours on another. Where
the two change to summer time on different dates, whole days open and close an hour or two away
from the rest. Only the right pair of rules moves them back.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from marketloom.core.hours import DAY
from marketloom.data.clocks.observed import day_edges, day_start
from marketloom.data.clocks.zones import HOUR, STAMP_ZONES, from_zone, in_zone
from marketloom.data.series import SECOND, WHOLE_DAY, Series

_EXCHANGE_RULES = ("UTC", "America/New_York", "Europe/London", "Australia/Sydney")
_RAGGED_SECONDS = 120


class Zones(NamedTuple):
    """The zone that stamps are `written` in, and the `exchange`'s."""

    written: str
    exchange: str

    def local(self, stamps: np.ndarray) -> np.ndarray:
        """Stamps in exchange time."""
        if self.written == self.exchange:
            return stamps
        return in_zone(from_zone(stamps, self.written), self.exchange)


AS_WRITTEN = Zones("UTC", "UTC")


def landmarks(stamps: np.ndarray) -> np.ndarray:
    """(day, 2) stamps that keep their time of day: the open and close, or a short pause's ends."""
    if (start := day_start(stamps)) is not None:
        return stamps[np.column_stack(day_edges(stamps, start))]
    # A pause of an hour that moves with the seasons leaves no time of day empty.
    steps = np.diff(stamps)
    pauses = np.flatnonzero((steps > max(HOUR / 2, 3 * np.median(steps))) & (steps < 2 * HOUR))
    daily = len(pauses) > np.ptp(stamps) / WHOLE_DAY / 3
    return np.column_stack([stamps[pauses], stamps[pauses + 1]])[: None if daily else 0]


def shifted_days(marks: np.ndarray, zones: Zones) -> int:
    """How many days have both their `landmarks` an hour or two away from the usual times."""
    if not len(marks):
        return 0
    clock = zones.local(marks.ravel()).reshape(marks.shape) / SECOND
    clock = (clock - clock[len(clock) // 2] + DAY / 2) % DAY
    first, second = (clock - np.quantile(clock, 0.5, axis=0, method="lower")).T
    by_hours = np.minimum(abs(abs(first) - 3600), abs(abs(first) - 7200)) < _RAGGED_SECONDS
    return int(np.sum(by_hours & (abs(first - second) < 2 * _RAGGED_SECONDS)))


def steadier_zones(
    series: Series, marks: np.ndarray, exchange: str | None, most: float
) -> list[Zones]:
    """The zones that shift at `most` so many days: the steadiest first, and then the likeliest."""
    written = STAMP_ZONES if series.clock == "naive" else ("UTC",)
    pairs = (Zones(*pair) for pair in product(written, [exchange] if exchange else _EXCHANGE_RULES))
    shifted = {zones: shifted_days(marks, zones) for zones in pairs}
    return sorted((zones for zones in shifted if shifted[zones] <= most), key=shifted.__getitem__)
