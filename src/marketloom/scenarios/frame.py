"""The link between the data's units and a model's.

A model sees *moves*: the changes of each channel from point to point, of its logarithm if it is
always positive, divided by their root mean square. Its clock counts the data's typical steps.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY
from marketloom.core.paths import Paths
from marketloom.scenarios.calendar import Calendar

MAX_POINTS = 10_000
MAX_ASSETS = 200
_LOWEST_CEILING = 8.0
_GAP_SLACK, _REGULAR_SHARE = 0.15, 0.95


@dataclass(frozen=True)
class Frame:
    """What a model must remember of its data.

    Attributes:
        logged, scale: for each channel, how its moves are made.
        ceiling: for each channel, the highest volatility: half its largest move, or 8 if more.
            The data says nothing of what lies above, and a few such paths would swamp any mean.
        history: the points before each path, its first included, that it is conditioned on.
        stationary: windows were cut from longer series, so their first point is not special.
        calendar: its `step` is the typical step, in seconds if `dated`.
        irregular: a step lasts as long as its times say. Otherwise every row is one step.
    """

    channels: tuple[str, ...]
    logged: tuple[bool, ...]
    scale: tuple[float, ...]
    ceiling: tuple[float, ...]
    length: int
    history: int
    labels: tuple[str, ...]
    stationary: bool
    calendar: Calendar
    dated: bool
    irregular: bool

    @classmethod
    def of(cls, data: Paths, length: int, history: int, labels: tuple[str, ...]) -> Frame:
        """The frame of one long series, or of ready-made paths."""
        logged = data.values.min(axis=(0, 1)) > 0
        changes = np.diff(_levels(data.values, logged), axis=1)
        squares = (changes**2).mean(axis=(0, 1))
        for name, square in zip(data.channels, squares, strict=True):
            if not np.isfinite(square):
                raise DataError(f"{name} has missing or infinite values; remove those rows")
            if square == 0:
                raise DataError(f"{name} never changes, so there is nothing to learn; leave it out")
        gaps = np.diff(np.broadcast_to(data.times, data.values.shape[:2]), axis=1)
        if (gaps <= 0).any():
            raise DataError("times must increase along each path; sort the rows and drop repeats")
        irregular = _variance_follows(gaps, (changes**2 / squares).mean(axis=2))
        even = not irregular and mostly_even(gaps)
        step = float(np.quantile(gaps, 0.5, method="lower") if even else gaps.mean())
        largest = np.abs(changes).max(axis=(0, 1)) / np.sqrt(squares)
        return cls(
            channels=data.channels,
            logged=tuple(logged.tolist()),
            scale=tuple(np.sqrt(squares).tolist()),
            ceiling=tuple(np.maximum(largest / 2, _LOWEST_CEILING).tolist()),
            length=length,
            history=history,
            labels=labels,
            stationary=data.values.shape[1] > max(history, 1) + length - 1,
            calendar=Calendar(step),
            dated=data.dates is not None,
            irregular=irregular,
        )

    @classmethod
    def parse(cls, table: dict[str, Any]) -> Frame:
        """The inverse of `table`."""
        fields = {k: tuple(v) if isinstance(v, list) else v for k, v in table.items()}
        return cls(**fields | {"calendar": Calendar(**table["calendar"])})  # type: ignore[arg-type]

    def table(self) -> dict[str, Any]:
        """The frame in the types of JSON."""
        return asdict(self)

    @property
    def past(self) -> int:
        """The points up to and including a path's first."""
        return max(self.history, 1)

    @property
    def span(self) -> int:
        """The points of a whole window, history and path."""
        return self.past + self.length - 1

    @property
    def intraday(self) -> bool:
        """Whether windows start at any time of day."""
        return self.dated and self.stationary and self.calendar.step < DAY / 2

    @property
    def seasonal(self) -> bool:
        """Whether paths are conditioned on the time of day, as part of their history."""
        return self.intraday and self.history > 0

    def levels(self, values: np.ndarray) -> np.ndarray:
        """(..., channel) values in the model's units: their differences are moves."""
        return _levels(values, np.array(self.logged)) / self.scale

    def values(self, first: np.ndarray, travel: np.ndarray) -> np.ndarray:
        """Values in the data's units, from the first and the sum of moves since."""
        values = travel * np.array(self.scale)
        for channel, logged in enumerate(self.logged):
            change, start = values[..., channel], first[..., channel]
            values[..., channel] = start * np.exp(change) if logged else start + change
        return values

    def unit_moves(self, data: Paths) -> np.ndarray:
        """The (path, step, channel) moves of `data`, each as if it took one step."""
        moves = np.diff(self.levels(data.values), axis=1)
        return moves / np.sqrt(self.durations(data.times))[..., None]

    def durations(self, times: np.ndarray) -> np.ndarray:
        """The steps between `times` (on their last axis), on the model's clock."""
        gaps = np.diff(times) / self.calendar.step
        return gaps if self.irregular else np.ones_like(gaps)


def mostly_even(gaps: np.ndarray, share: float = 0.5) -> bool:
    """Whether over this `share` of the gaps are about as long as the median one."""
    usual = np.median(gaps)
    return bool(np.mean(np.abs(gaps - usual) < _GAP_SLACK * usual) > share)


def _levels(values: np.ndarray, logged: np.ndarray) -> np.ndarray:
    return np.log(values, where=logged, out=values.copy())


def _variance_follows(gaps: np.ndarray, squares: np.ndarray) -> bool:
    # Over a weekend a price moves about as much as in one ordinary step, but between irregular
    # observations of an open market its variance grows with the gap. The likelier clock wins.
    if mostly_even(gaps, _REGULAR_SHARE):
        return False
    by_time = np.log(np.mean(squares / gaps)) + np.mean(np.log(gaps))
    by_row = np.log(np.mean(squares))
    return bool(by_time < by_row)
