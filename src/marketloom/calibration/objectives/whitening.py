"""Statistics of a day, made uncorrelated and of unit spread between real days."""

import numpy as np

FINEST = 0.001


class Whitening:
    """Each statistic loses what those before it predict of it, so the first keep their meaning.

    Correlations are shrunk toward zero, the more so the fewer days there are for each statistic.
    No statistic is taken to vary by less than `finest`.
    """

    def __init__(self, real: np.ndarray, finest: float = FINEST) -> None:
        count, width = real.shape
        self.centre = real.mean(axis=0)
        self.spread = np.hypot(real.std(axis=0), finest)
        scaled = (real - self.centre) / self.spread
        correlation = np.einsum("di,dj->ij", scaled, scaled) / (count + width / 2)
        np.fill_diagonal(correlation, 1)
        self._unmix = np.linalg.inv(np.linalg.cholesky(correlation))

    def __call__(self, statistics: np.ndarray) -> np.ndarray:
        return np.einsum("ij,dj->di", self._unmix, (statistics - self.centre) / self.spread)
