"""Facts of paths of any kind, from their changes since the first point."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism.assessment import check_finite
from marketloom.realism.days.facts import DAY_FACTS
from marketloom.realism.fact import Fact, in_pieces
from marketloom.realism.statistics import series

_MAX_PAIRS = 15
_SHARED = ("volatility", "kurtosis", "skew", "autocorrelation", "clustering", "leverage")
_FACTS = {key: DAY_FACTS[key] for key in _SHARED} | {
    "change": Fact("Change over the path", "", "Paths end too low", "Paths end too high"),
    "drawdown": Fact("Largest drawdown", "", "Drawdowns are too shallow", "Drawdowns are too deep"),
}


class Channels(NamedTuple):
    """The channels compared. Positive ones change by log returns, in %; others by differences."""

    names: tuple[str, ...]
    positive: np.ndarray
    points: int

    @classmethod
    def of(cls, real: Paths) -> Channels:
        check_finite(real, "real paths")
        if real.values.shape[1] < 2:
            raise DataError("paths need two points or more to be compared")
        return cls(real.channels, real.values.min(axis=(0, 1)) > 0, real.values.shape[1])

    def matching(self, paths: Paths, side: str) -> Paths:
        """With only these channels; refused unless they are finite and of the right length."""
        if paths.channels != self.names:
            paths = paths.select(self.names)
        check_finite(paths, f"{side} paths")
        if paths.values.shape[1] != self.points:
            raise DataError(
                f"the {side} paths have {paths.values.shape[1]} points and the real ones "
                f"{self.points}; cut them to the same length"
            )
        return paths

    def changes(self, values: np.ndarray) -> np.ndarray:
        """(..., point, channel) changes since each path's first point."""
        start = values[..., :1, :]
        changes = values - start
        for c in np.flatnonzero(self.positive):
            # A generated price at or below zero counts as a fall to a millionth of the start.
            growth = series.ratio(values[..., c], start[..., c])
            np.log(growth.clip(min=1e-6, out=growth), out=growth)
            np.multiply(100, growth, out=changes[..., c])
        return changes

    def unit(self, channel: int) -> str:
        return "%" if self.positive[channel] else "data units"

    def prefix(self, channel: int) -> str:
        return f"{self.names[channel]}: " if len(self.names) > 1 else ""

    def pairs(self) -> dict[str, tuple[int, int]]:
        """Every pair by name or, of many channels, each with the next."""
        pairs = list(combinations(range(len(self.names)), 2))
        kept = [(a, b) for a, b in pairs if len(pairs) <= _MAX_PAIRS or b == a + 1]
        return {f"{self.names[a]} with {self.names[b]}": (a, b) for a, b in kept}

    def described(self) -> dict[str, Fact]:
        """The words for what `facts` returns."""
        facts = {}
        for channel, name in enumerate(self.names):
            prefix, unit = self.prefix(channel), self.unit(channel)
            for key, fact in _FACTS.items():
                facts[f"{name}.{key}"] = fact._replace(
                    name=prefix + fact.name,
                    unit=f"{unit} a step" if key == "volatility" else fact.unit or unit,
                )
        for pair in self.pairs():
            low, high = (f"The correlation of {pair} is too {word}" for word in ("low", "high"))
            facts[pair] = Fact(f"Returns of {pair}", "correlation", low, high)
        return facts

    def facts(self, paths: Paths) -> dict[str, np.ndarray]:
        """One value a path for each fact."""
        return in_pieces(self._facts, paths)

    def _facts(self, paths: Paths) -> dict[str, np.ndarray]:
        levels = np.ascontiguousarray(self.changes(paths.values).transpose(2, 0, 1))
        moves = np.diff(levels, axis=2)
        signed, unsigned = series.standardised(moves), series.standardised(np.abs(moves))
        # Taking out a short path's own mean pulls its autocorrelations down by this much.
        bias = 1 / max(self.points - 2, 1)
        facts: dict[str, np.ndarray] = {}
        for c, name in enumerate(self.names):
            own = {
                "volatility": np.sqrt(series.mean_product(moves[c], moves[c])),
                "change": levels[c, :, -1],
                "drawdown": (np.maximum.accumulate(levels[c], axis=1) - levels[c]).max(axis=1),
                "kurtosis": series.kurtosis(moves[c]),
                "skew": series.mean_product(signed[c] ** 2, signed[c]),
                "autocorrelation": series.lagged(signed[c], signed[c], 1) + bias,
                "clustering": series.over_lags(unsigned[c], unsigned[c], 1, 3) + bias,
                "leverage": series.over_lags(signed[c], unsigned[c], 1, 5),
            }
            # Very short paths make some facts constant, and their rounding errors are not data.
            facts |= {f"{name}.{key}": values.round(12) for key, values in own.items()}
        for pair, (a, b) in self.pairs().items():
            facts[pair] = series.mean_product(signed[a], signed[b]).round(12)
        return facts
