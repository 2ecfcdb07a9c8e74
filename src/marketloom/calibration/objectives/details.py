"""What thinning a day would hide: running measures of its bar-by-bar detail.

A day is cut into a few stretches. Each detail has one value a stretch, and the mean of those is a
statistic of the whole day: log volatility, say, or the share of bars in which the price rests. All
but the levels are free of units, so a wrong level shows in one detail only.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from marketloom.core import days
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism.days.facts import book_channels
from marketloom.realism.statistics.series import ratio, stretch_means

STRETCHES = 6
_TINY = 1e-12

Rows = dict[str, np.ndarray]


@dataclass(frozen=True)
class Details:
    """The details that suit some real paths.

    Attributes:
        units: for paths that are not trading days, each channel's typical spread.
        logged: the channels of such paths that are positive, and so move by ratio.
    """

    units: dict[str, float]
    logged: frozenset[str]

    @classmethod
    def of(cls, real: Paths) -> Self:
        if real.values.shape[1] < 2 * STRETCHES + 1:
            raise DataError(
                f"calibration needs at least {2 * STRETCHES + 1} points a day or path, "
                f"not {real.values.shape[1]}; give finer bars"
            )
        if days.are_days(real):
            return cls({}, frozenset())
        rows = {name: real.channel(name) for name in real.channels}
        logged = frozenset(name for name in rows if (rows[name] > 0).all())
        spreads = {n: (np.log(row) if n in logged else row).std() for n, row in rows.items()}
        return cls({name: float(spread) or 1.0 for name, spread in spreads.items()}, logged)

    @property
    def headline(self) -> tuple[str, ...]:
        """The details that users look at first. Those that the data has come first."""
        return () if self.units else ("volatility", "volume")

    def __call__(self, paths: Paths) -> Rows:
        """Each detail as (path, stretch)."""
        rows = self._of_channels(paths) if self.units else _of_days(paths)
        names = sorted(rows, key=lambda name: name not in self.headline)
        return {name: stretch_means(rows[name], STRETCHES) for name in names}

    def _of_channels(self, paths: Paths) -> Rows:
        rows: Rows = {}
        for name, unit in self.units.items():
            values = paths.channel(name)
            values = np.log(values.clip(min=_TINY)) if name in self.logged else values
            own = _of_moves(np.diff(values, axis=1)) | {"level": values[:, 1:] / unit}
            rows |= {f"{name} {detail}": row for detail, row in own.items()}
        return rows


def _of_days(paths: Paths) -> Rows:
    moves = days.returns(paths)
    rows = _of_moves(moves)
    if "volume" in paths.channels:
        volume = days.volumes(paths)
        busy = _relative(np.sqrt(volume))
        rows |= {
            "volume": _level(volume),
            "volume variation": _level((busy - 1) ** 2) / 2,
            "volume roughness": _level(np.abs(busy - _earlier(busy, 1))),
            "idle bars": (volume == 0) * 1.0,
            "volume with moves": (busy - 1) * (_relative(np.abs(moves)) - 1),
            **_shape("volume", busy),
        }
    if "trades" in paths.channels:
        trades = paths.channel("trades")[:, 1:]
        rows |= {"trades": _level(trades), **_shape("trades", _relative(np.sqrt(trades)))}
    return rows | {name: _level(row[:, 1:]) for name, row in book_channels(paths).items()}


def _of_moves(moves: np.ndarray) -> Rows:
    squares, size = moves**2, _relative(np.abs(moves))
    mild = _relative(np.sqrt(size))
    signed = np.sign(moves) * mild
    recent = sum(_earlier(signed, lag) for lag in range(2, 6))
    return {
        "volatility": _level(squares) / 2,
        "typical move": _level(np.sqrt(_relative(squares))),
        "small move": _level(np.sqrt(size)),
        "unchanged bars": (moves == 0) * 1.0,
        "trend": np.sign(moves) * size,
        "bounce": signed * _earlier(signed, 1),
        "reversal": signed * recent,
        "clustering": (mild - 1) * (_earlier(mild, 1) - 1),
        "slow clustering": (mild - 1) * sum(_earlier(mild - 1, lag) for lag in range(2, 8)),
        "leverage": (mild - 1) * (2 * _earlier(signed, 1) + recent),
        **_shape("volatility", mild),
    }


def _relative(rows: np.ndarray) -> np.ndarray:
    return ratio(rows, rows.mean(axis=1, keepdims=True))


def _level(rows: np.ndarray) -> np.ndarray:
    """Rows that keep their shape, and whose mean is the logarithm of their former mean."""
    return np.log(rows.mean(axis=1, keepdims=True).clip(min=_TINY**2)) + _relative(rows) - 1


def _earlier(rows: np.ndarray, lag: int) -> np.ndarray:
    return np.roll(rows, lag, axis=1)


def _shape(name: str, relative: np.ndarray) -> Rows:
    """Early against late, and ends against middle: the signature reaches these only at depth."""
    time = np.linspace(-1, 1, relative.shape[1])
    excess = relative - 1
    return {f"{name} tilt": excess * time, f"{name} smile": excess * (3 * time**2 - 1)}
