"""When the next observations fall: the data's spacing, less the hours in which it never has any."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from marketloom.core.hours import DAY

_WEEK = 7 * DAY
_MONTH = 30.436875 * DAY
_UNITS = (("d", DAY), ("h", 3600), ("min", 60), ("s", 1))
_OPEN_SHARE = 0.4
_SECOND = np.timedelta64(1, "s")


def seconds(stamps: np.ndarray) -> np.ndarray:
    """Instants as seconds since 1970."""
    return (stamps - np.datetime64(0, "s")) / _SECOND


def instants(since_1970: np.ndarray) -> np.ndarray:
    """The inverse of `seconds`, to the microsecond."""
    return np.rint(np.asarray(since_1970) * 1e6).astype("datetime64[us]")


def rarely_seen(counts: np.ndarray) -> np.ndarray:
    """Which times of the day or week count as closed, from how often each was observed."""
    return counts < _OPEN_SHARE * np.median(counts[counts > 0])


@dataclass(frozen=True)
class Calendar:
    """Observations `step` seconds apart, except in the `closed` spans of each `period`.

    Holidays are not known. A step of about a month or more moves by whole months.
    """

    step: float
    period: float = _WEEK
    closed: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of(cls, stamps: np.ndarray, step: float) -> Calendar:
        """The calendar that regular observations at `stamps` (in seconds) follow."""
        stamps = np.unique(stamps)
        span = stamps[-1] - stamps[0]
        period = _WEEK if span >= _WEEK else DAY
        if span < period or not 1 <= step <= DAY or period % step:
            return cls(step)
        counts = np.bincount((stamps % period // step).astype(int), minlength=int(period // step))
        edges = np.flatnonzero(np.diff(np.r_[False, rarely_seen(counts), False])) * step
        return cls(step, period, tuple(map(tuple, edges.reshape(-1, 2).tolist())))

    def after(self, origin: float, steps: np.ndarray) -> np.ndarray:
        """The instants, in seconds, that lie `steps` (not always whole) after `origin`."""
        count = int(np.ceil(steps[-1]))
        if self.step > 0.9 * _MONTH:
            return np.interp(steps, np.arange(count + 1), self._months(origin, count))
        edges = np.ravel(self.closed)
        share_open = 1 - np.diff(edges)[::2].sum() / self.period
        tries = count / share_open + (self.period / self.step if self.closed else 0)
        stamps = origin + self.step * np.arange(1, int(tries) + 2)
        is_open = np.searchsorted(edges, stamps % self.period, side="right") % 2 == 0
        whole = np.ceil(steps).astype(int)
        return np.r_[origin, stamps[is_open]][whole] - (whole - steps) * self.step

    def in_words(self, origin: float, steps: float = 1) -> str:
        """The spacing and the start of points that lie `steps` apart."""
        gap = self.step * steps
        unit, length = next((unit for unit in _UNITS if gap >= unit[1]), _UNITS[-1])
        start = instants(np.array(origin)).astype("M8[s]" if origin % DAY else "M8[D]")
        return f"every {gap / length:.3g} {unit} from {start.item()}"

    def _months(self, origin: float, count: int) -> np.ndarray:
        first = instants(np.array(origin)).astype("datetime64[M]")
        month = np.timedelta64(1, "M")
        months = first + round(self.step / _MONTH) * np.arange(count + 1) * month
        begins, ends = seconds(months.astype("M8[s]")), seconds((months + month).astype("M8[s]"))
        last_days = ends - DAY + origin % DAY
        if last_days[0] == origin:
            return last_days
        return np.minimum(begins + origin - begins[0], last_days)
