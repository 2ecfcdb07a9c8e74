"""Windows of one long path, none of which steps over a closure."""

from dataclasses import replace

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline, cut_windows, without_closures


def window_starts(timeline: Timeline, length: int, stride: int = 1) -> np.ndarray:
    """The first point of each window of `length` points that `windows` can cut."""
    if length < 2 or stride < 1:
        raise SettingError(
            f"windows need a length from 2 and a stride from 1, not {length}, {stride}"
        )
    if _spans_closures(timeline, length):
        kept = without_closures(timeline)[1]
        return kept[: max(0, len(kept) - length + 1) : stride]
    passed = np.append(0, np.cumsum(timeline.closures))
    clear = passed[length - 1 :] == passed[: max(0, len(passed) - length + 1)]
    return np.flatnonzero(clear)[::stride]


def windows(
    timeline: Timeline, length: int, stride: int = 1, *, starts: np.ndarray | None = None
) -> Paths:
    """Windows of `length` points: all of them, or those at some of `window_starts`.

    No step of a window is a jump over a night, a weekend or a lunch break. Windows stay inside
    one session where sessions are at least twice as long; otherwise they run on into the next,
    with the closure cut out. Each has the label of its first point. Without closures or `starts`,
    the values are a read-only view and take no memory.
    """
    view = starts is None and not timeline.closures.any()
    starts = window_starts(timeline, length, stride) if starts is None else starts
    if not len(starts):
        raise DataError(f"{len(timeline.times):,} points are too few for a window of {length:,}")
    if _spans_closures(timeline, length):
        joined, kept = without_closures(timeline)
        cut = cut_windows(joined, length, np.searchsorted(kept, starts))
        true, first = timeline.values[0, starts, None], cut.values[:, :1]
        positive = timeline.values[0].min(axis=0) > 0
        # Each window starts from the level that the data really had.
        scale = np.where(positive, true / np.where(positive, first, 1), 1)
        values = cut.values * scale + np.where(positive, 0, true - first)
        cut = replace(cut, values=values, dates=timeline.points(starts).stamps()[0])
    else:
        cut = cut_windows(timeline, length, slice(None, None, stride) if view else starts)
    labels = None if timeline.point_labels is None else timeline.point_labels[starts]
    return replace(cut, labels=labels)


def _spans_closures(timeline: Timeline, length: int) -> bool:
    """Whether over a fifth of the points lie in sessions shorter than two windows."""
    shut = np.flatnonzero(timeline.closures)
    sessions = np.diff(shut, prepend=-1, append=len(timeline.closures))
    return bool(len(shut)) and sessions[sessions >= 2 * length].sum() < 0.8 * sessions.sum()
