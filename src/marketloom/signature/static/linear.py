"""The linear static kernel."""

from dataclasses import dataclass

from marketloom.signature.arrays import Array
from marketloom.signature.solver.forms import INNER_PRODUCT
from marketloom.signature.static.base import StaticKernel


@dataclass(frozen=True)
class Linear(StaticKernel):
    """<a, b>: the plain signature kernel. `static_kernel=None` means the same."""

    form = INNER_PRODUCT

    def features(self, points: Array, origin: Array) -> Array:
        return points - points[..., :1, :]  # only increments count, so each path has its own origin

    def slope(self) -> float:
        return 1.0
