"""Training and validation windows. They are cut as they are drawn, so none is stored."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.core.model import check_whole
from marketloom.core.paths import Paths
from marketloom.core.timeline import cut_windows, without_closures
from marketloom.scenarios.calendar import Calendar, seconds
from marketloom.scenarios.frame import MAX_ASSETS, MAX_POINTS, Frame

MAX_LABELS = 50
_MOST_WINDOW_VALUES = 40_000
_MIN_WINDOWS, _MIN_POINTS, _MIN_VALIDATION_WINDOWS = 10, 200, 2
_VALIDATION_SHARE = 0.1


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
        return self.batch(
            self.spread(max(2**19 // self.frame.span // len(self.frame.channels), 256))
        )

    def windows(self, rows: np.ndarray) -> Paths:
        """These windows, history included, in the data's units."""
        labels = np.array(self.frame.labels)[self.labels(rows)] if self.frame.labels else None
        path, offset = np.divmod(rows, self._per_path)
        return replace(cut_windows(self.data, self.frame.span, offset, path), labels=labels)

    def unit_moves(self, most: int) -> np.ndarray:
        """About the latest `most` moves, as (path, step, channel), each as if it took one step."""
        data = self.data[-max(most // self.data.values.shape[1], 1) :].points(slice(-most, None))
        moves = np.diff(self.frame.levels(data.values), axis=1)
        return moves / np.sqrt(self.frame.durations(data.times))[..., None]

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


def split(
    data: Paths, length: int, history: int = 0, labels: np.ndarray | None = None
) -> tuple[Examples, Examples]:
    """Training windows, and the later tenth of the data for validation. No point is in both.

    Args:
        data: one long series, or ready-made paths.
        labels: a label for each (path, point), or anything that broadcasts to that.
    """
    check_whole("length", length, 2, MAX_POINTS)
    if history != 0:
        check_whole("history", history, 3, MAX_POINTS)
    check_whole("the number of channels", len(data.channels), 1, MAX_ASSETS)
    whole, (data, kept) = data, without_closures(data)
    count, points = data.values.shape[:2]
    span = max(history, 1) + length - 1
    if span * len(data.channels) > _MOST_WINDOW_VALUES:
        raise SettingError(
            f"a window may hold {_MOST_WINDOW_VALUES:,} values, points times channels; "
            "use a shorter --length or fewer series"
        )
    _check_enough(count, points, span)
    names, found = np.unique(np.asarray("" if labels is None else labels, str), return_inverse=True)
    if len(names) > MAX_LABELS:
        raise DataError(f"the label takes {len(names):,} values; at most {MAX_LABELS} are allowed")
    codes = np.broadcast_to(found.astype(np.int8), whole.values.shape[:2])[:, kept]
    frame = Frame.of(data, length, history, () if labels is None else tuple(names.tolist()))
    if frame.dated and not frame.irregular:
        calendar = Calendar.of(seconds(whole.stamps()), frame.calendar.step)
        data, frame = replace(data, times=whole.times[..., kept]), replace(frame, calendar=calendar)
    if count == 1:
        cut = points - max(int(points * _VALIDATION_SHARE), _MIN_VALIDATION_WINDOWS * span)
        halves = [(data.points(part), codes[:, part]) for part in (slice(cut), slice(cut, None))]
    else:
        fewest = -(-_MIN_VALIDATION_WINDOWS // (points // span))
        parts = _split_paths(data, max(int(count * _VALIDATION_SHARE), fewest))
        halves = [(data[part], codes[part]) for part in parts]
    training, validation = (Examples(*half, frame) for half in halves)
    for code in np.setdiff1d(np.arange(len(frame.labels)), training.codes):
        raise DataError(
            f"the label {frame.labels[code]!r} occurs only in the last tenth of the data, which is "
            "held out; merge it with another"
        )
    return training, validation


def _split_paths(data: Paths, held: int) -> tuple[np.ndarray, np.ndarray]:
    order = np.arange(len(data))
    if data.dates is not None:
        begin, end = data.points(np.array([0, -1])).stamps().T
        order = np.argsort(begin, kind="stable")
        before = order[end[order] < begin[order[-held]]]
        # Paths that all cover the same dates are scenarios, not history.
        if len(before) >= len(data) / 4:
            return before, order[-held:]
    return order[:-held], order[-held:]


def _check_enough(count: int, points: int, span: int) -> None:
    if count == 1:
        needed = max(_MIN_WINDOWS * span, _MIN_POINTS)
        if points < needed:
            shorter = f", or windows of at most {points // _MIN_WINDOWS} points (--length)"
            raise DataError(
                f"too little data: windows of {span} points need {needed:,} rows and there are "
                f"{points:,}; give more rows{shorter if points >= _MIN_POINTS else ''}"
            )
    elif points < span:
        raise DataError(
            f"the paths have {points} points, but --length and --history ask for {span}"
        )
    elif count < (needed := max(-(-_MIN_WINDOWS // (points // span)), -(-_MIN_POINTS // points))):
        raise DataError(
            f"too little data: at least {needed} paths of {points} points are needed and there "
            f"are {count}"
        )
