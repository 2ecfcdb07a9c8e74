"""What every static kernel shares."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.signature.arrays import Array, like, to_numpy
from marketloom.signature.solver.forms import GAUSSIAN

type Lengthscale = float | Array  # one number, or one for each channel


class StaticKernel(ABC):
    """exp(-|T a - T b|^2) for a map T of the points. A subclass gives T as `features`.

    One compiled loop serves every T, and Torch differentiates T and any setting that is a tensor.
    """

    form: ClassVar[str] = GAUSSIAN

    @abstractmethod
    def features(self, points: Array, origin: Array) -> Array:
        """T(points) - T(origin), in NumPy or Torch. Subtracting keeps the digits of high prices."""

    def parameters(self) -> tuple[object, ...]:
        """The settings, which may be tensors."""
        return tuple(vars(self).values())

    def slope(self) -> float | None:
        """The derivative of T, if it is one plain number. Then Torch need not follow T."""
        return None


def in_units(values: Array, lengthscale: Lengthscale) -> Array:
    """`values` as features for a Gaussian of `lengthscale`."""
    if not isinstance(lengthscale, float | int):
        lengthscale = like(lengthscale, values)
        if tuple(lengthscale.shape) not in ((), (1,), tuple(values.shape[-1:])):
            raise SettingError(
                f"a lengthscale of shape {tuple(lengthscale.shape)} does not fit "
                f"{values.shape[-1]} channels"
            )
    return values * (math.sqrt(0.5) / lengthscale)


def check_positive(**settings: Lengthscale) -> None:
    for name, value in settings.items():
        numbers = to_numpy(value)
        if numbers.dtype.kind not in "fiu" or not ((numbers > 0) & np.isfinite(numbers)).all():
            raise SettingError(f"{name} must be positive and finite, not {value!r}")
