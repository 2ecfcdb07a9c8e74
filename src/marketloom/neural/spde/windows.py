"""The windows of a field, held as their first rows so that overlapping ones cost no memory."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths

_GAP_STEPS = 5
_FEWEST = 8


@dataclass(frozen=True, eq=False)
class Windows:
    """`length` successive `rows` from each of `starts`, which rise."""

    rows: np.ndarray
    starts: np.ndarray
    length: int
    channels: tuple[str, ...]

    @classmethod
    def of(cls, field: Paths, length: int) -> Windows:
        """Every window inside one path, and clear of gaps unless most windows would be lost."""
        count, points, positions = field.values.shape
        inside = np.broadcast_to(np.arange(points) + length <= points, (count, points))
        if not inside.any():
            raise DataError(
                f"the data has {points:,} times in a row, too few for windows of {length:,}; "
                "give more, or a shorter --length"
            )
        steps = np.diff(np.broadcast_to(field.times, inside.shape), prepend=np.inf)
        gaps = np.cumsum(steps > _GAP_STEPS * np.median(steps[:, 1:]))
        starts = np.flatnonzero(inside)
        clear = starts[gaps[starts] == gaps[starts + length - 1]]
        starts = clear if 2 * len(clear) >= len(starts) else starts
        return cls(field.values.reshape(-1, positions), starts, length, field.channels)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def steps(self) -> np.ndarray:
        """The rows that some window steps on from."""
        edges = np.zeros(len(self.rows), int)
        edges[self.starts] += 1
        edges[self.starts + self.length - 1] -= 1
        return np.flatnonzero(edges.cumsum())

    def split(self, share: float) -> tuple[Windows, Windows]:
        """The windows wholly in the first `share` of the rows, and those wholly after it."""
        cut = round(len(self.rows) * share)
        early, late = self.starts[self.starts + self.length <= cut], self.starts[self.starts >= cut]
        if min(len(early), len(late)) < _FEWEST:
            raise DataError(
                f"the data is too short to train on windows of {self.length:,} times and judge "
                "on later ones; give more, or a shorter --length"
            )
        return (
            replace(self, rows=self.rows[:cut], starts=early),
            replace(self, rows=self.rows[cut:], starts=late - cut),
        )

    def spread(self, count: int) -> np.ndarray:
        """The (window, time) rows of at most `count` evenly spaced windows."""
        return self.spans(np.arange(0, len(self), -(-len(self) // count)))

    def spans(self, numbers: np.ndarray) -> np.ndarray:
        """The (window, time) rows of these windows."""
        return self.starts[numbers, None] + np.arange(self.length)

    def paths(self, count: int) -> Paths:
        """At most `count` evenly spaced windows."""
        return Paths(self.rows[self.spread(count)], np.arange(self.length), self.channels)
