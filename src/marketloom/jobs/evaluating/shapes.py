"""Paths in the shapes that other tools write: a row or a column each, or one trading day each."""

from collections.abc import Sequence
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

    They are if the other side has one series, and no column has its name. Two such tables stay a
    column for each asset if they have the same columns, and time runs down more rows than that.
    """
    sides = {"simulated": (simulated, Reading()), "real": (real, reading)}
    matrices = {
        side: matrix
        for side, (data, how) in sides.items()
        if not (is_model(data) or isinstance(data, TradingDays))
        and (matrix := read_matrix(data, how))
    }
    if len(matrices) == 1:
        (matrix,) = matrices.values()
        name, *others = _series_names(*sides["simulated" if "real" in matrices else "real"])
        are_paths = not others and (is_number_only(name) or name not in matrix.channels)
    else:
        widths = {len(matrix.channels) for matrix in matrices.values()}
        are_paths = len(widths) > 1 or not all(_are_assets(m, side) for side, m in matrices.items())
    notes: list[str] = []
    found = {side: as_paths(matrix, side, notes) for side, matrix in matrices.items() if are_paths}
    return found.get("simulated", simulated), found.get("real", real), notes


def as_paths(matrix: Timeline, side: str, notes: list[str]) -> Paths:
    """Each row or each column as a path of one price. `notes` is told which."""
    if (missing := np.argwhere(~np.isfinite(matrix.values[0]))).size:
        row, column = missing[0] + 1
        raise DataError(
            f"the {side} data lacks the value in row {row:,} of numbered column {column:,}; "
            "paths must be complete and of one length"
        )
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


def is_number_only(name: str) -> bool:
    """Whether a series has no name of its own, as an array's columns have none."""
    return name.removeprefix("x").isdecimal()


def _are_assets(matrix: Timeline, side: str) -> bool:
    if len(matrix.channels) > len(matrix.times):
        return False
    if matrix.dates is not None:  # dates settle it where the values cannot, as with returns
        return not _time_runs_across(matrix.values[0])
    return not _rows_are_paths(matrix, side)


def _rows_are_paths(matrix: Timeline, side: str) -> bool:
    if (across := _time_runs_across(matrix.values[0])) is None:
        raise DataError(
            f"cannot tell which way time runs in the {side} data's {len(matrix.times):,} rows of "
            f"{len(matrix.channels):,} values; if they are returns, turn them into prices first"
        )
    return across


def _time_runs_across(values: np.ndarray) -> bool | None:
    """Time runs the way in which values change less: a price stays near its last one."""

    def size(changes: np.ndarray) -> float:
        return np.abs(changes).sum(where=np.isfinite(changes)) / max(changes.size, 1)

    steps = np.diff(values, axis=1)
    down, across = size(np.diff(values, axis=0)), size(steps)
    if max(down, across) > _SMOOTHER * min(down, across):
        # A curve of futures or yields is smooth too, but keeps its shape from one row to the next.
        return bool(across < down and size(np.diff(steps, axis=0)) > across)
    if np.array_equal(values[1:, :-1], values[:-1, 1:]):  # sliding windows read the same both ways
        return len(values) >= values.shape[1]
    return None


def _series_names(data: Any, reading: Reading) -> Sequence[str]:
    if is_model(data):
        return data.sample(1, seed=0).channels
    if isinstance(data, TradingDays):
        return [data.symbol]
    if kind_of(data, reading) == "paths":
        return read_paths(data, reading).channels
    return [series.name for series in read(data, reading)]
