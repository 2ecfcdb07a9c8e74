"""The SE-T kernel that also sees the squares of a function's values."""

from dataclasses import dataclass

from marketloom.signature.arrays import Array, library
from marketloom.signature.static.base import Lengthscale, StaticKernel, check_positive, in_units


@dataclass(frozen=True)
class SQR(StaticKernel):
    """RBF(lengthscale) of the values, times RBF(square_lengthscale) of their squares."""

    lengthscale: Lengthscale = 1.0
    square_lengthscale: Lengthscale = 1.0

    def __post_init__(self) -> None:
        check_positive(lengthscale=self.lengthscale, square_lengthscale=self.square_lengthscale)

    def features(self, points: Array, origin: Array) -> Array:
        values = in_units(points - origin, self.lengthscale)
        squares = in_units((points - origin) * (points + origin), self.square_lengthscale)
        return library(points).concatenate([values, squares], axis=-1)
