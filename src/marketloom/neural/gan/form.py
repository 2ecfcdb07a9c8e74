"""Trading days as the networks see them: (day, channel, bar) numbers of about unit size.

    return  ->  2 asinh(r / 2s)                         s: the usual size of that bar's return
    volume  ->  (asinh(10 v / m) - centre) / spread     m: the usual volume of that bar

The usual sizes are a level for each symbol times one profile through the day. A network with a
continuous output cannot put mass on a point, so the atoms are spread out first: a price change
over its tick, and a volume of zero over the numbers below. Rounding undoes both exactly.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from marketloom.core.days import prices, returns, volumes
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.data.cutting.tick import infer_tick

_LINEAR_UP_TO = 2.0
_QUIET_SHARE = 0.1
_SMOOTHING = 1 / 40
_SMALLEST_PROFILE = 0.02


@dataclass(frozen=True)
class Form:
    """The scaling of some real days. `profile` is (channel, bar); the rest are (symbol,)."""

    profile: np.ndarray
    price: np.ndarray
    tick: np.ndarray
    volatility: np.ndarray
    volume: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, days: Paths, symbol: np.ndarray, tick: float | None = None) -> Form:
        """`symbol` numbers each day's symbol from zero. Without volume there is one channel."""
        own = [symbol == each for each in range(symbol.max() + 1)]
        price, sizes = prices(days), [np.abs(returns(days))]
        sizes += [volumes(days)] if "volume" in days.channels else []
        levels = np.array([[size[rows].mean() for rows in own] for size in sizes])
        if not (levels > 0).all():
            raise DataError("a symbol never moves or never trades in the window; leave it out")
        relative = np.stack(sizes, axis=1) / levels.T[symbol, :, None]
        profile = _profile(relative)
        busy = np.arcsinh(relative[:, -1] / profile[-1] / _QUIET_SHARE)
        return cls(
            profile,
            price=np.array([np.median(price[rows, 0]) for rows in own]),
            tick=np.array([tick or infer_tick(price[rows].ravel()) for rows in own]),
            volatility=levels[0] * np.sqrt(np.pi / 2),
            volume=levels[-1],
            centre=np.array([busy[rows].mean() for rows in own]),
            spread=np.array([np.hypot(busy[rows].std(), 0.01) for rows in own]),
        )

    def encode(self, days: Paths, symbol: np.ndarray, jitter: np.ndarray) -> np.ndarray:
        """`jitter` is uniform on (0, 1), as (channel, bar) or one such for each day."""
        own = symbol[:, None]
        moves = returns(days) + (jitter[..., 0, :] - 0.5) * (self.tick / self.price)[own]
        unit = _LINEAR_UP_TO * self.volatility[own] * self.profile[0]
        channels = [_LINEAR_UP_TO * np.arcsinh(moves / unit)]
        if len(self.profile) == 2:
            busy = np.arcsinh(volumes(days) / self._quiet(own))
            busy = np.where(busy > 0, busy, -jitter[..., 1, :])
            channels.append((busy - self.centre[own]) / self.spread[own])
        return np.stack(channels, axis=1).astype(np.float32)

    def decode(self, encoded: np.ndarray, symbol: np.ndarray) -> np.ndarray:
        """(day, point, channel) prices on whole ticks, and volumes.

        No return ends at the first point, so its volume repeats the second's.
        """
        own, encoded = symbol[:, None], encoded.astype(np.float64)
        unit = _LINEAR_UP_TO * self.volatility[own] * self.profile[0]
        first = np.rint(self.price / self.tick)[own]
        moves = unit * np.sinh(encoded[:, 0] / _LINEAR_UP_TO)
        steps = np.rint(np.diff(first * np.exp(moves.cumsum(axis=1)), prepend=first))
        ticks = np.c_[first, steps].cumsum(axis=1).clip(min=1)
        channels = [(ticks * self.tick[own]).round(12)]
        if len(self.profile) == 2:
            busy = self.centre[own] + self.spread[own] * encoded[:, 1]
            volume = self._quiet(own) * np.sinh(busy).clip(min=0)
            channels.append(np.c_[volume[:, 0], volume])
        return np.stack(channels, axis=2)

    def on_ticks(self, days: Paths, symbol: np.ndarray) -> Paths:
        """`days` with prices on their symbols' ticks, as generated ones are."""
        days, tick = days[np.arange(len(days))], self.tick[symbol, None]
        prices(days)[:] = np.rint(prices(days) / tick).clip(min=1) * tick
        return days

    def _quiet(self, own: np.ndarray) -> np.ndarray:
        return _QUIET_SHARE * self.volume[own] * self.profile[1]


def _profile(relative: np.ndarray) -> np.ndarray:
    """The mean day, smoothed but for the share of its detail that is more than noise."""
    from scipy.ndimage import gaussian_filter1d

    # One block trade or jump must not come back at the same minute of every day.
    relative = np.minimum(relative, 5 * np.maximum(np.median(relative, axis=0), 1))
    mean = relative.mean(axis=0)
    smooth = gaussian_filter1d(mean, _SMOOTHING * mean.shape[1], mode="nearest")
    noise = relative.var(axis=0).mean(axis=1) / max(len(relative) - 1, 1)
    detail = ((mean - smooth) ** 2).mean(axis=1)
    share = (1 - 2 * noise / np.maximum(detail, 1e-12)).clip(min=0)
    profile = smooth + share[:, None] * (mean - smooth)
    return (profile / profile.mean(axis=1, keepdims=True)).clip(min=_SMALLEST_PROFILE)
