"""The daily cycle of volatility, as a factor on each move (after Andersen and Bollerslev, 1997).

The day is cut into slots of one step, or of five minutes if that is longer. A slot's factor is the
mean size of the moves that end in it, cleaned of noise: in the cosine transform of its logarithm,
each octave is multiplied by

    max(0, 1 - noise / the octave's mean square)

where noise is the sampling variance of a slot's logarithm. So a few days give a smooth cycle, many
days bring out its detail, and data without a cycle gets next to none.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from marketloom.core.hours import DAY
from marketloom.scenarios.calendar import rarely_seen, seconds
from marketloom.scenarios.examples import Examples

_SHORTEST_SLOT = 300
_FEWEST_DAYS = 5
_MOST_VALUES = 4_000_000
# One crash must not come back at the same minute of every day.
_MOST_TIMES_MEAN = 6
_SMALLEST_FACTOR = 0.1


@dataclass(frozen=True, eq=False)
class DailyCycle:
    """The (slot, channel) `factors` of the open slots, whose `ends` are in seconds of the day."""

    ends: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, training: Examples) -> DailyCycle | None:
        """The cycle of regular intraday series, with a mean square of 1; otherwise None."""
        frame = training.frame
        if not frame.intraday or frame.irregular:
            return None
        data = training.latest(_MOST_VALUES // len(frame.channels))
        width = max(frame.calendar.step, _SHORTEST_SLOT)
        day, time = np.divmod(seconds(data.stamps()[:, 1:]).ravel(), DAY)
        ends, slot = np.unique(np.ceil(time / width) * width, return_inverse=True)
        days, day = np.unique(day, return_inverse=True)
        counts = np.zeros((len(days), len(ends)))
        np.add.at(counts, (day, slot), 1)
        is_open = ~rarely_seen(counts.sum(axis=0)) & ((counts > 0).sum(axis=0) >= _FEWEST_DAYS)
        if is_open.sum() < 2:
            return None
        factors = []
        for sizes in np.abs(frame.unit_moves(data)).reshape(len(slot), -1).T:
            sums = np.zeros_like(counts)
            np.add.at(sums, (day, slot), sizes)
            factors.append(_factors(sums[:, is_open], counts[:, is_open]))
        return cls(ends[is_open], np.array(factors, np.float32).T)

    @classmethod
    def stored_in(cls, arrays: Mapping[str, np.ndarray]) -> DailyCycle | None:
        """The inverse of `arrays`, among a model's other ones."""
        if "cycle.ends" not in arrays:
            return None
        return cls(arrays["cycle.ends"], arrays["cycle.factors"])

    def arrays(self) -> dict[str, np.ndarray]:
        """The cycle, for a model folder."""
        return {"cycle.ends": self.ends, "cycle.factors": self.factors}

    def at(self, stamps: np.ndarray) -> np.ndarray:
        """The (..., channel) factors of moves ending at `stamps`. A closed slot takes the next."""
        return self.factors[self.ends.searchsorted(stamps % DAY) % len(self.ends)]

    def from_any_time(
        self, elapsed: np.ndarray, paths: int, random: np.random.Generator
    ) -> np.ndarray:
        """(path, step, channel) factors after `elapsed` open seconds, each from a random start."""
        slots = random.uniform(0, len(self.ends), (paths, 1)) + elapsed / np.diff(self.ends).min()
        return self.factors[slots.astype(int) % len(self.ends)]


def _factors(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each slot's factor, from the (day, slot) sums of the sizes of moves, and their numbers."""
    from scipy.fft import dct, idct

    total = counts.sum(axis=0)
    sums = np.minimum(sums, _MOST_TIMES_MEAN * counts * sums.sum(axis=0) / total)
    if not sums.any():
        return np.ones(len(total))
    mean = (sums.sum(axis=0) / total).clip(min=_SMALLEST_FACTOR * sums.sum() / total.sum())
    # A day that is wild throughout says nothing against the shape.
    usual = counts * mean
    level = sums.sum(axis=1, keepdims=True) / usual.sum(axis=1, keepdims=True).clip(min=1e-12)
    noise = np.mean(((sums - level * usual) ** 2).sum(axis=0) / (total * mean) ** 2)
    waves = dct(np.log(mean), norm="ortho")
    for first in 2 ** np.arange(1, len(waves).bit_length() + 1) - 1:
        octave = waves[first : 2 * first + 1]
        octave *= max(0, 1 - noise * len(octave) / (octave @ octave + 1e-12))
    factors = np.exp(idct(waves, norm="ortho"))
    return factors / np.sqrt(np.mean(factors**2))
