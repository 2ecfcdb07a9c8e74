"""Curves and pooled measures. A curve is a mean over paths, so blocks of dates give its band."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.threads import parallel_map
from marketloom.realism.statistics import dependence, series

_MAX_PATHS = 4096
_EXAMPLES, _EXAMPLE_POINTS = 10, 400
_BINS_A_SIDE = 15


class Curve(NamedTuple):
    """`rows` is (path, x). `style` may hold log_x, log_y, clock and zero (draw the zero line)."""

    title: str
    x_label: str
    y_label: str
    x: np.ndarray
    rows: np.ndarray
    style: tuple[str, ...] = ()


def overlay(sides: Mapping[str, list[Curve]], block: np.ndarray) -> list[dict[str, Any]]:
    """Each side's mean curves, and the 95% band of the side named real."""
    result = []
    for position, real in enumerate(sides["real"]):
        lines = {side: curves[position].rows.mean(axis=0) for side, curves in sides.items()}
        margin = dependence.margin(real.rows, block)
        described = {key: value for key, value in real._asdict().items() if key != "rows"}
        band = {"low": lines["real"] - margin, "high": lines["real"] + margin}
        result.append(described | {"lines": lines} | band)
    return result


def thinned(count: int) -> slice:
    """Evenly spaced paths, enough for a curve or a pooled measure."""
    return slice(None, None, -(-count // _MAX_PATHS))


def examples(x: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
    """A few of the (path, x) rows, at as many points as a chart can show."""
    points = slice(None, None, -(-len(x) // _EXAMPLE_POINTS))
    return {"x": x[points], "rows": rows[:: max(1, len(rows) // _EXAMPLES), points][:_EXAMPLES]}


def shares(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(path, bin) shares of each row: below the first edge, between each two, above the last."""
    bins = len(edges) + 1
    cell = np.searchsorted(edges, values) + bins * np.arange(len(values))[:, None]
    return np.bincount(cell.ravel(), minlength=bins * len(values)).reshape(-1, bins) / len(cell[0])


def distribution(
    title: str, unit: str, values: np.ndarray, real: np.ndarray, tick: float = 0.0
) -> Curve:
    """The density of `values` on bins chosen from `real`, each an odd number of any `tick` wide."""
    width = _reach(real) / (_BINS_A_SIDE + 0.5)
    if tick:
        # Otherwise some bins would hold a tick more than others, or none.
        width = tick * (2 * (width / tick // 2) + 1)
    bins = int(np.clip(_reach(real) / width, 2, 2 * _BINS_A_SIDE))
    edges = width * np.arange(-bins - 0.5, bins + 1)
    density = shares(values, edges)[:, 1:-1] / width
    return Curve(title, unit, "density", (edges[1:] + edges[:-1]) / 2, density, ("log_y",))


def tail(title: str, unit: str, values: np.ndarray, real: np.ndarray) -> Curve:
    levels = np.geomspace(0.1, 2, 24) * _reach(real)
    beyond = shares(np.abs(values), levels)[:, :0:-1].cumsum(axis=1)[:, ::-1]
    return Curve(title, unit, "share of larger moves", levels, beyond, ("log_x", "log_y"))


def correlations(title: str, x_label: str, a: np.ndarray, b: np.ndarray, lags: range) -> Curve:
    """Of standardised rows, at those of `lags` that fit."""
    x = np.array([lag for lag in lags if abs(lag) <= max(1, a.shape[1] // 2)])
    return Curve(title, x_label, "correlation", x, series.by_lag(a, b, x), ("zero",))


def memory_curves(
    signed: np.ndarray, unsigned: np.ndarray, step: str, prefix: str = ""
) -> list[Curve]:
    """Autocorrelation, clustering and leverage, of standardised returns and their sizes."""
    lag, later = f"lag ({step}s)", f"{step}s from a return to a later absolute return"
    return [
        correlations(f"{prefix}Return autocorrelation", lag, signed, signed, range(1, 21)),
        correlations(f"{prefix}Volatility clustering", lag, unsigned, unsigned, range(1, 61)),
        correlations(f"{prefix}Leverage effect", later, signed, unsigned, range(1, 21)),
    ]


def ks_distance(a: np.ndarray, b: np.ndarray) -> float:
    """The largest gap between two samples' distribution functions."""
    a, b = np.sort(a, axis=None), np.sort(b, axis=None)
    points = np.concatenate([a, b])
    below = [np.searchsorted(side, points, "right") / len(side) for side in (a, b)]
    return float(np.abs(below[0] - below[1]).max())


def pooled_measures(
    measure: Callable[[np.ndarray], dict[tuple[str, str], float]],
    sides: Mapping[str, np.ndarray],
    block: np.ndarray,
    seed: int,
) -> list[dict[str, Any]]:
    """A row for each (name, unit) that `measure` gives, with how far halves of the real differ."""
    values = dict(zip(sides, parallel_map(measure, sides.values()), strict=True))

    def gap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        first, second = (list(measure(sides["real"][rows]).values()) for rows in (a, b))
        return np.subtract(first, second)

    return [
        {"name": key[0], "unit": key[1], "yardstick": yardstick}
        | {"values": {side: values[side][key] for side in sides}}
        for key, yardstick in zip(
            values["real"], dependence.between_halves(gap, block, seed), strict=True
        )
    ]


def _reach(real: np.ndarray) -> float:
    """Five standard deviations about zero."""
    return 5 * float(np.sqrt(np.mean(real**2))) or 1.0
