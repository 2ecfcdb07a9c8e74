"""One long path, the closures in it, and the windows that are cut from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketloom.core.hours import DAY
from marketloom.core.notebook import shown_rows, table_html
from marketloom.core.paths import Paths
from marketloom.core.words import listed

# Steps that differ by fewer seconds are the same, but for rounding.
_ROUNDING = 2e-6
_SHORTEST_CLOSURE = 1800
_SAMPLED_STEPS = 200_000


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Paths):
    """One long path with a channel for each asset.

    Attributes:
        point_labels: each time's label.
        notes: what was chosen, changed or dropped in reading it, in plain words.
    """

    point_labels: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Timeline({len(self.times):,} points: {listed(list(map(repr, self.channels)))})"

    def _repr_html_(self) -> str:
        rows = shown_rows(len(self.times))
        shown = self.points(rows)
        time = shown.times if self.dates is None else shown.stamps()[0]
        columns = {"time": time, **dict(zip(self.channels, shown.values[0].T, strict=True))}
        return table_html(f"{len(self.times):,} points", columns, rows, self.notes)

    def points(self, columns: slice | np.ndarray) -> Timeline:
        """The same path with only these points."""
        labels = None if self.point_labels is None else self.point_labels[columns]
        values, times = self.values[:, columns], self.times[columns]
        return replace(self, values=values, times=times, point_labels=labels)

    @cached_property
    def closures(self) -> np.ndarray:
        """For each step of intraday data, whether the market was shut during it."""
        steps = np.diff(self.times)
        usual = (usual_step(np.rint(self.times * 1e6)) or np.inf) / 1e6
        if self.dates is None or usual > DAY / 2:
            return np.zeros(len(steps), bool)
        lull = 4 * np.quantile(steps, 0.75) if usual < _SHORTEST_CLOSURE else 0
        return steps > max(2.5 * usual, _SHORTEST_CLOSURE, lull)


def without_closures(paths: Paths) -> tuple[Paths, np.ndarray]:
    """`paths` with the time and the jump of each closure cut out, and the points that are kept.

    A night or a weekend is not one step of intraday data. The result ends at the same time and
    level as `paths`; earlier points move to meet it. Only a `Timeline` has closures.
    """
    if not isinstance(paths, Timeline) or not paths.closures.any():
        return paths, np.arange(paths.values.shape[1])
    shut, values = paths.closures, paths.values[0]

    def cut_after(levels: np.ndarray) -> np.ndarray:
        """For each point, the sum of the changes in `levels` over all later closures."""
        jumps = np.diff(levels, append=levels[..., -1:]) * np.append(shut, False)
        return np.cumsum(jumps[..., ::-1], axis=-1)[..., ::-1]

    channels = [
        levels * np.exp(cut_after(np.log(levels)))
        if levels.min() > 0
        else levels + cut_after(levels)
        for levels in values.T
    ]
    joined = replace(
        paths, values=np.stack(channels, axis=-1)[None], times=paths.times + cut_after(paths.times)
    )
    kept = np.flatnonzero(np.append(True, ~shut))
    return joined.points(kept), kept


def cut_windows(
    paths: Paths, length: int, starts: slice | np.ndarray, rows: np.ndarray | int = 0
) -> Paths:
    """The `length` points from each of `starts`, in the paths numbered `rows`.

    Each window is dated with its first point, and its times count from there. Where `starts` is a
    slice, the values are a read-only view and take no memory.
    """
    values = sliding_window_view(paths.values, length, axis=1).swapaxes(2, 3)[rows, starts]
    times = np.broadcast_to(paths.times, paths.values.shape[:2])
    spans = sliding_window_view(times, length, axis=1)
    firsts, dates = spans[rows, starts, 0], None
    if paths.dates is not None:
        dates = paths.dates[rows] + np.rint(firsts * 1e6).astype("timedelta64[us]")
    if paths.times.ndim == 1 and len(firsts) and _evenly_spaced(paths.times, length, starts):
        shared = spans[0, np.arange(spans.shape[1])[starts][0]]
        return Paths(values, shared - shared[0], paths.channels, dates)
    return Paths(values, spans[rows, starts] - firsts[:, None], paths.channels, dates)


def _evenly_spaced(times: np.ndarray, length: int, starts: slice | np.ndarray) -> bool:
    """Whether every step of every window is the usual one."""
    steps = np.diff(times)
    odd_so_far = np.append(0, np.cumsum(np.abs(steps - np.median(steps)) > _ROUNDING))
    return not np.any((odd_so_far[length - 1 :] - odd_so_far[: len(times) - length + 1])[starts])


def usual_step(stamps: np.ndarray) -> float | None:
    """The shortest step between whole-numbered stamps that is common."""
    steps = np.abs(np.diff(stamps[:_SAMPLED_STEPS]))
    values, counts = np.unique(steps[steps > 0], return_counts=True)
    return float(values[counts >= counts.max() / 3][0]) if len(values) else None
