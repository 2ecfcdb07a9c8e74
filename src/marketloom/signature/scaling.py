"""The automatic scaling that `Lift`, calibration and training share, fitted once to real data.

The signature kernel weighs level n of a path scaled by c with c^n / n!, so scale decides what it
sees: too small and only the mean counts, too large and a few paths swamp the rest. A shared trend
does the same harm as a large scale, and correlated channels count one direction many times.

    Scaling      z = (x - mean) / spread
    Whitening    w = L^-1 z,    where L L' is the correlation of z, shrunk toward the identity

Both are one to one on whatever varies, so a proper score stays proper. They are fitted in NumPy,
and apply to NumPy arrays or, differentiably, to Torch tensors.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from marketloom.signature.arrays import Array, library, like, to_numpy

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Scaling:
    """Values less `centre`, over `spread`. Where the spread is zero, so is the result."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(
        cls,
        real: Array,
        finest: float | np.ndarray = 0.0,
        points: Literal["each", "pooled", "widest"] = "each",
    ) -> Self:
        """The mean and standard deviation of (path, channel) or (path, point, channel) values.

        Args:
            finest: no spread is taken to be less than this.
            points: whether each point has its own spread, or a channel has one for all its
                points: their pooled one, or the widest.
        """
        real = np.asarray(to_numpy(real), np.float64)
        centre = real.mean(axis=0)
        spread = (real - centre).std(axis=(0, 1)) if points == "pooled" else real.std(axis=0)
        if points == "widest":
            spread = spread.max(axis=0)
        return cls(centre, np.hypot(beyond_rounding(spread, real), finest))

    def __call__(self, values: Array) -> Array:
        divisor = np.where(self.spread > 0, self.spread, np.inf)
        return (values - like(self.centre, values)) / like(divisor, values)


@dataclass(frozen=True, eq=False)
class Whitening:
    """Statistics made uncorrelated and of unit spread: `scaling`, then the matrix `unmix`.

    Each statistic loses what those before it predict of it, so the first keep their meaning.
    """

    scaling: Scaling
    unmix: np.ndarray

    @classmethod
    def fit(cls, real: Array, finest: float = 0.0, prior: float | None = None) -> Self:
        """The whitening of (path, statistic) values.

        Args:
            finest: no spread is taken to be less than this.
            prior: correlations are shrunk as if this many more paths had shown none. By default,
                it is half the number of statistics.
        """
        scaling, (count, width) = Scaling.fit(real, finest), real.shape
        scaled = scaling(np.asarray(to_numpy(real), np.float64))
        prior = width / 2 if prior is None else prior
        correlation = np.einsum("di,dj->ij", scaled, scaled) / (count + prior)
        np.fill_diagonal(correlation, 1)
        return cls(scaling, np.linalg.inv(np.linalg.cholesky(correlation)))

    def __call__(self, values: Array) -> Array:
        return library(values).einsum("ij,dj->di", like(self.unmix, values), self.scaling(values))


def beyond_rounding(spread: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The `spread` of each channel of `values`, or zero where it is only their rounding error."""
    size = np.abs(values).max(axis=tuple(range(values.ndim - 1)))
    return np.where(spread > _ROUNDING * size, spread, 0.0)
