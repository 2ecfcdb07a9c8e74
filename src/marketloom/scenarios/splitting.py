"""Check that there is enough data, and hold its last part out for validation."""

from dataclasses import replace

import numpy as np

from marketloom.core.checks import check_whole
from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths
from marketloom.core.timeline import without_closures
from marketloom.scenarios.calendar import Calendar, seconds
from marketloom.scenarios.examples import Examples
from marketloom.scenarios.frame import MAX_ASSETS, MAX_POINTS, Frame

MAX_LABELS = 50
_MOST_WINDOW_VALUES = 40_000
_MIN_WINDOWS, _MIN_POINTS, _MIN_VALIDATION_WINDOWS = 10, 200, 2
_VALIDATION_SHARE = 0.1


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
