"""Fixed maps between a field's values and the scores, about standard normal, that the SPDE moves.

Sizes sit on round lots and stay put for many steps. `Ranks` maps a size to the normal quantile of
its rank at its position, drawn evenly among its ties, so each atom is an interval of scores and
comes back exactly. A field that varies smoothly is only logged and standardised by `Standard`,
which keeps its curves smooth and reaches past the values seen.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from marketloom.core.errors import DataError

_QUANTILES = 4096
_STICKY_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Ranks:
    """`quantiles` is (position, rank), and holds only values that were seen."""

    quantiles: np.ndarray

    def scores(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        low, high = self._interval(values)
        share = low + (high - low) * random.random(values.shape)
        return ndtri(share.clip(0.5 / _QUANTILES, 1 - 0.5 / _QUANTILES))

    def values(self, scores: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The values of (..., place) scores. Between two positions, the nearer one's sizes."""
        ranks = (ndtr(scores) * _QUANTILES).astype(np.intp).clip(0, _QUANTILES - 1)
        return self.quantiles[places.round().astype(np.intp), ranks]

    def history(
        self, rows: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores of successive rows, and the events that set them.

        An event may bring back the same value. With events at rate e, an unchanged value of mass m
        hides one with probability e m / (1 - e + e m), where e follows from the row's changes.
        """
        low, high = self._interval(rows)
        mass, events = high - low, np.ones(rows.shape, bool)
        events[1:] = rows[1:] != rows[:-1]
        rate = (events.mean(axis=1, keepdims=True) / max(1 - mass.mean(), 1e-9)).clip(max=1)
        events |= random.random(rows.shape) * (1 - rate + rate * mass) < rate * mass
        latest = np.maximum.accumulate(events * np.arange(len(rows))[:, None])
        return np.take_along_axis(self.scores(rows, random), latest, axis=0), events

    def _interval(self, values: np.ndarray) -> np.ndarray:
        """The shares of ranks below, and not above, each of (row, position) values."""
        ranks = [
            [own.searchsorted(column, side) for side in ("left", "right")]
            for own, column in zip(self.quantiles, values.T, strict=True)
        ]
        return np.moveaxis(np.array(ranks), 0, -1) / _QUANTILES


@dataclass(frozen=True, eq=False)
class Standard:
    """The `centre` and `spread` of each position's values, or of their logs if `logged`."""

    centre: np.ndarray
    spread: np.ndarray
    logged: np.ndarray

    def scores(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self.logged and values.min() <= 0:
            raise DataError("the model learned a positive field, but this one reaches zero or less")
        levels = np.log(values) if self.logged else values
        return (levels - self.centre) / np.where(self.spread > 0, self.spread, np.inf)

    def values(self, scores: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The values of (..., place) scores."""
        known = np.arange(len(self.centre))
        centre, spread = (np.interp(places, known, each) for each in (self.centre, self.spread))
        levels = centre + spread * scores
        return np.exp(levels) if self.logged else levels

    def history(
        self, rows: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores of successive rows, each of which is an event everywhere."""
        return self.scores(rows, random), np.ones(rows.shape, bool)


Scale = Ranks | Standard


def fit_scale(rows: np.ndarray, book: bool, positive: bool) -> Scale:
    """`Ranks` for a book, or for a field that mostly stays put; otherwise `Standard`."""
    varied = rows[:, np.ptp(rows, axis=0) > 0]
    if not varied.size:
        raise DataError("the field never changes, so there is nothing to learn")
    if book or np.mean(varied[1:] == varied[:-1]) > _STICKY_SHARE:
        picks = ((np.arange(_QUANTILES) + 0.5) / _QUANTILES * len(rows)).astype(int)
        return Ranks(np.sort(rows, axis=0)[picks].T.copy())
    from marketloom.signature.scaling import Scaling  # which sampling should not wait for

    scaling = Scaling.fit(np.log(rows) if positive else rows)
    return Standard(scaling.centre, scaling.spread, np.array(positive))
