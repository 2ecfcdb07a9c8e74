"""Paths in the shapes that other tools write: a row or a column each, or one trading day each."""

from typing import Any

import numpy as np

from marketloom.core.days import TradingDays, dates_of
from marketloom.core.errors import DataError
from marketloom.core.model import is_model
from marketloom.core.paths import Paths
from marketloom.core.progress import log
from marketloom.core.timeline import Timeline, without_closures
from marketloom.data import Reading, kind_of, read, read_matrix, read_paths

_SMOOTHER = 1.2
_FEWEST_BARS_TO_SPLIT = 25
_PRICE_NAMES = ("close", "price", "mid")


def unpacked(simulated: Any, real: Any, reading: Reading) -> tuple[Any, Any, list[str]]:
    """Both sides, as `Paths` where numbered rows or columns are paths, and notes on that.

    They are if the other side has one series. Two such tables stay a column for each asset if
    they have the same columns, and time runs down more rows than that.
    """
    sides = {"simulated": (simulated, Reading()), "real": (real, reading)}
    matrices = {
        side: matrix
        for side, (data, how) in sides.items()
        if not (is_model(data) or isinstance(data, TradingDays))
        and (matrix := read_matrix(data, how))
    }
    if len(matrices) == 1:
        are_paths = _series_count(*sides["simulated" if "real" in matrices else "real"]) == 1
    else:
        widths = {len(matrix.channels) for matrix in matrices.values()}
        are_paths = len(widths) > 1 or any(
            _rows_are_paths(matrix, side) or len(matrix.channels) > len(matrix.times)
            for side, matrix in matrices.items()
        )
    notes: list[str] = []
    found = {side: as_paths(matrix, side, notes) for side, matrix in matrices.items() if are_paths}
    return found.get("simulated", simulated), found.get("real", real), notes


def as_paths(matrix: Timeline, side: str, notes: list[str]) -> Paths:
    """Each row or each column as a path of one price. `notes` is told which."""
    if by_row := _rows_are_paths(matrix, side):
        paths = Paths(matrix.values[0, :, :, None], np.arange(len(matrix.channels)), ("price",))
    else:
        joined, kept = without_closures(matrix)
        dates = None if matrix.dates is None else matrix.dates.repeat(len(matrix.channels))
        paths = Paths(joined.values.T, matrix.times[kept] - matrix.times[0], ("price",), dates)
    tell(notes, f"took each of {len(paths):,} {side} {'rows' if by_row else 'columns'} as a path")
    return paths


def as_days(paths: Paths, real: TradingDays) -> Paths | None:
    """Paths with a point for each bar of the real window, or of whole sessions, as such days."""
    names = {name.lower(): name for name in paths.channels}
    price = paths.channels[0] if len(paths.channels) == 1 else price_among(paths.channels)
    if price is None or (paths.dates is not None and usual_step(paths) != real.bar_seconds):
        return None
    channels = {"close" if "close" in real.session.channels else "mid": price}
    channels |= {"volume": names["volume"]} if "volume" in names else {}
    values = paths.select(list(channels.values())).values
    points, times = values.shape[1], real.session.times
    days, spare = divmod(points, len(times))
    if spare <= 1 and (days == 1 or (days and len(times) >= _FEWEST_BARS_TO_SPLIT)):
        values = values[:, spare:]  # without the opening price
    elif points != len(times := real[:1].paths.times):
        return None
    values = values.reshape(-1, len(times), len(channels))
    return Paths(values, times, tuple(channels), dates_of(np.arange(len(values))).astype("M8[us]"))


def tell(notes: list[str], choice: str) -> None:
    """A choice that decides what is compared goes to the terminal as well as the report."""
    log.info("%s", choice)
    notes.append(choice)


def price_among(channels: tuple[str, ...]) -> str | None:
    names = {name.lower(): name for name in channels}
    return next((names[name] for name in _PRICE_NAMES if name in names), None)


def usual_step(paths: Paths) -> float:
    return float(np.median(np.diff(paths.times))) if paths.times.shape[-1] > 1 else 1.0


def _rows_are_paths(matrix: Timeline, side: str) -> bool:
    """Time runs the way in which values change less: a price stays near its last one."""
    values = matrix.values[0]
    down, across = (np.abs(np.diff(values, axis=axis)).mean() for axis in (0, 1))
    if max(down, across) > _SMOOTHER * min(down, across):
        return bool(across < down)
    if np.array_equal(values[1:, :-1], values[:-1, 1:]):  # sliding windows read the same both ways
        return len(values) >= values.shape[1]
    raise DataError(
        f"cannot tell which way time runs in the {side} data's {len(values):,} rows of "
        f"{values.shape[1]:,} values; if they are returns, turn them into prices first"
    )


def _series_count(data: Any, reading: Reading) -> int:
    if is_model(data):
        return len(data.sample(1, seed=0).channels)
    if isinstance(data, TradingDays):
        return 1
    ready = kind_of(data, reading) == "paths"
    return len(read_paths(data, reading).channels if ready else read(data, reading))
