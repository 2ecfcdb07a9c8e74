"""Static kernels: the similarity of two points, of which the signature kernel is built.

All but the linear kernel have the form exp(-|T a - T b|^2) for a map T, so one compiled loop serves
them, and Torch differentiates T and its lengthscales. The SE-T kernels are those of Wynne and
Duncan for functions, with a path's channels as the function's values on an even grid over [0, 1].
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.signature.arrays import Array, is_tensor, library, like, to_numpy


@dataclass(frozen=True)
class Linear:
    """<a, b>: the plain signature kernel. `static_kernel=None` means the same."""


@dataclass(frozen=True)
class RBF:
    """exp(-|a - b|^2 / (2 lengthscale^2)). On function values it is the SE-T kernel ID.

    `lengthscale` is one number or one for each channel. A tensor can take a gradient.
    """

    lengthscale: Any = 1.0

    def __post_init__(self) -> None:
        _check_positive("lengthscale", self.lengthscale)

    def parameters(self) -> tuple[Any, ...]:
        """The settings that may be tensors."""
        return (self.lengthscale,)

    def features(self, points: Array, origin: Array) -> Array:
        """T(points) - T(origin). Subtracting first keeps the digits of prices far from zero."""
        return _divided(points - origin, self.lengthscale)


ID = RBF


@dataclass(frozen=True)
class SQR(RBF):
    """RBF(lengthscale) of the values, times RBF(square_lengthscale) of their squares."""

    square_lengthscale: Any = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_positive("square_lengthscale", self.square_lengthscale)

    def parameters(self) -> tuple[Any, ...]:
        return self.lengthscale, self.square_lengthscale

    def features(self, points: Array, origin: Array) -> Array:
        squares = _divided((points - origin) * (points + origin), self.square_lengthscale)
        return library(points).concatenate([super().features(points, origin), squares], axis=-1)


@dataclass(frozen=True)
class CEXP(RBF):
    """RBF(lengthscale) of the values after smoothing: (C a)(x) is the mean of c(x - y) a(y).

    c(r) = exp(-r^2 / (2 smoothing^2)) times the sum of cos(2 pi m r) over m below `frequencies`.
    """

    smoothing: Any = 1.0
    frequencies: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_positive("smoothing", self.smoothing)
        if not isinstance(self.frequencies, int) or self.frequencies < 1:
            raise SettingError(f"frequencies must be a whole number from 1, not {self.frequencies}")

    def parameters(self) -> tuple[Any, ...]:
        return self.lengthscale, self.smoothing

    def features(self, points: Array, origin: Array) -> Array:
        grid = np.linspace(0, 1, points.shape[-1])
        gaps = grid[:, None] - grid
        waves = np.cos(2 * np.pi * gaps[..., None] * np.arange(self.frequencies)).sum(-1)
        envelope = library(points).exp(-(_divided(like(gaps, points), self.smoothing) ** 2))
        smoothed = (points - origin) @ (envelope * like(waves / len(grid), points))
        return _divided(smoothed, self.lengthscale)


def _divided(values: Array, lengthscale: Any) -> Array:
    if isinstance(lengthscale, float | int):
        return values * (math.sqrt(0.5) / lengthscale)
    lengthscale = like(lengthscale, values)
    if tuple(lengthscale.shape) not in ((), (1,), tuple(values.shape[-1:])):
        raise SettingError(
            f"a lengthscale of shape {tuple(lengthscale.shape)} does not fit "
            f"{values.shape[-1]} channels"
        )
    return values * (math.sqrt(0.5) / lengthscale)


def _check_positive(name: str, value: Any) -> None:
    numbers = to_numpy(value) if is_tensor(value) else np.asarray(value)
    if numbers.dtype.kind not in "fiu" or not ((numbers > 0) & np.isfinite(numbers)).all():
        raise SettingError(f"{name} must be positive and finite, not {value!r}")
