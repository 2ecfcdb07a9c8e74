"""The Gaussian static kernel."""

from dataclasses import dataclass

from marketloom.signature.arrays import Array
from marketloom.signature.static.base import Lengthscale, StaticKernel, check_positive, in_units


@dataclass(frozen=True)
class RBF(StaticKernel):
    """exp(-|a - b|^2 / (2 lengthscale^2)). On function values it is the SE-T kernel ID.

    `lengthscale` is one number or one for each channel. A tensor can take a gradient.
    """

    lengthscale: Lengthscale = 1.0

    def __post_init__(self) -> None:
        check_positive(lengthscale=self.lengthscale)

    def features(self, points: Array, origin: Array) -> Array:
        return in_units(points - origin, self.lengthscale)

    def slope(self) -> float | None:
        # A subclass may have other features.
        plain = type(self) is RBF and isinstance(self.lengthscale, float | int)
        return in_units(1.0, self.lengthscale) if plain else None


ID = RBF
