"""The SE-T kernel that smooths a function with a covariance operator."""

from dataclasses import dataclass

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.signature.arrays import Array, library, like
from marketloom.signature.static.base import Lengthscale, StaticKernel, check_positive, in_units


@dataclass(frozen=True)
class CEXP(StaticKernel):
    """RBF(lengthscale) of the values after smoothing: (C a)(x) is the mean of c(x - y) a(y).

    c(r) = exp(-r^2 / (2 smoothing^2)) times the sum of cos(2 pi m r) over m below `frequencies`.
    """

    lengthscale: Lengthscale = 1.0
    smoothing: float | Array = 1.0
    frequencies: int = 5

    def __post_init__(self) -> None:
        check_positive(lengthscale=self.lengthscale, smoothing=self.smoothing)
        if not isinstance(self.frequencies, int) or self.frequencies < 1:
            raise SettingError(f"frequencies must be a whole number from 1, not {self.frequencies}")

    def features(self, points: Array, origin: Array) -> Array:
        gaps, channels = np.linspace(0, 1, points.shape[-1]), np.arange(points.shape[-1])
        waves = np.cos(2 * np.pi * gaps[:, None] * np.arange(self.frequencies)).sum(-1)
        envelope = library(points).exp(-(in_units(like(gaps, points), self.smoothing) ** 2))
        covariance = envelope * like(waves / len(gaps), points)  # at each gap
        smoothed = (points - origin) @ covariance[abs(channels[:, None] - channels)]
        return in_units(smoothed, self.lengthscale)
