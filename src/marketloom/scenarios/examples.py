"""The windows that a model learns from. They are cut as they are drawn, so none is stored."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from marketloom.core.paths import Paths
from marketloom.core.timeline import cut_windows
from marketloom.scenarios.calendar import seconds
from marketloom.scenarios.frame import Frame

_SAMPLED_VALUES, _FEWEST_SAMPLED = 2**19, 256


class Batch(NamedTuple):
    """Windows in the model's units.

    Attributes:
        past: (window, point, channel) levels, up to the path's first point.
        moves: (window, step, channel).
        durations: (window, step), or (1, step) where they are all alike.
        stamps: (window, point) seconds since 1970, or steps where there are no dates.
        codes: (window,) positions in the frame's labels.
    """

    past: np.ndarray
    moves: np.ndarray
    durations: np.ndarray
    stamps: np.ndarray
    codes: np.ndarray


@dataclass(frozen=True, eq=False)
class Examples:
    """Every window of `data`, in order of time. `codes` is the (path, point) label."""

    data: Paths
    codes: np.ndarray
    frame: Frame

    def __len__(self) -> int:
        return len(self.data) * self._per_path

    def batch(self, rows: np.ndarray) -> Batch:
        """The windows with these numbers."""
        path, points = self._cut(rows)
        first = self.frame.past - 1
        levels = self.frame.levels(self.data.values[path, points])
        times = self._times[path, points[:, first:]]
        durations = self.frame.durations(times)
        return Batch(
            past=levels[:, : first + 1],
            moves=np.diff(levels[:, first:], axis=1).astype(np.float32),
            durations=durations[:1] if (durations == durations[0]).all() else durations,
            stamps=self._origins[path] + times,
            codes=self.labels(rows),
        )

    @property
    def independent(self) -> int:
        """How many windows fit without overlap."""
        return len(self.data) * (self.data.values.shape[1] // self.frame.span)

    def labels(self, rows: np.ndarray) -> np.ndarray:
        """The code of these windows' labels, taken at each path's first point."""
        path, offset = np.divmod(rows, self._per_path)
        return self.codes[path, offset + self.frame.past - 1]

    def spread(self, most: int) -> np.ndarray:
        """The numbers of at most `most` windows, evenly spread."""
        return np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int)

    def sample(self) -> Batch:
        """Enough evenly spread windows to take scales from."""
        count = _SAMPLED_VALUES // self.frame.span // len(self.frame.channels)
        return self.batch(self.spread(max(count, _FEWEST_SAMPLED)))

    def windows(self, rows: np.ndarray) -> Paths:
        """These windows, history included, in the data's units."""
        labels = np.array(self.frame.labels)[self.labels(rows)] if self.frame.labels else None
        path, offset = np.divmod(rows, self._per_path)
        return replace(cut_windows(self.data, self.frame.span, offset, path), labels=labels)

    def latest(self, most: int) -> Paths:
        """About the latest `most` points of the data."""
        return self.data[-max(most // self.data.values.shape[1], 1) :].points(slice(-most, None))

    def unit_moves(self, most: int) -> np.ndarray:
        """About the latest `most` moves, as (path, step, channel), each as if it took one step."""
        return self.frame.unit_moves(self.latest(most))

    @property
    def _per_path(self) -> int:
        return self.data.values.shape[1] - self.frame.span + 1

    @property
    def _times(self) -> np.ndarray:
        return np.broadcast_to(self.data.times, self.data.values.shape[:2])

    @cached_property
    def _origins(self) -> np.ndarray:
        return np.zeros(len(self.data)) if self.data.dates is None else seconds(self.data.dates)

    def _cut(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        path, offset = np.divmod(rows[:, None], self._per_path)
        return path, offset + np.arange(self.frame.span)
