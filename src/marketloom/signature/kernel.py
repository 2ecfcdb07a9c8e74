"""The door to the solver: checks paths, applies the static kernel's map, and picks the route."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.arrays import (
    Array,
    as_paths,
    is_tensor,
    library,
    like,
    needs_gradient,
    to_numpy,
)
from marketloom.signature.cpu.blocks import GAUSSIAN, LINEAR
from marketloom.signature.solver import Problem
from marketloom.signature.static import RBF, Linear
from marketloom.signature.tiles import Part

StaticKernel: TypeAlias = Linear | RBF | Callable[[Any, Any], Any] | None

MOST_POINTS = 8000


class Kernel:
    """The signature kernel on the paths `x` and `y`, each of (..., points, channels).

    Attributes:
        x, y: the paths as the solver wants them: float64, centred and scaled, and tensors only if
            Torch has work to do. If one object was given for both, then y is x.
    """

    def __init__(
        self, x: Any, y: Any, static: StaticKernel, tolerance: float, dyadic_order: int | None
    ) -> None:
        sets = [_checked(x, "x")] if y is x else [_checked(x, "x"), _checked(y, "y")]
        if sets[0].shape[-1] != sets[-1].shape[-1]:
            raise DataError(f"x has {sets[0].shape[-1]} channels but y has {sets[-1].shape[-1]}")
        self._dtype = "float32" if sets[0].itemsize == sets[-1].itemsize == 4 else "float64"
        self._accuracy, self._static = Accuracy(tolerance, dyadic_order, self._dtype), static
        settings = static.parameters() if isinstance(static, RBF) else ()
        tensors = [item for item in (*sets, *settings) if is_tensor(item)]
        self._tensor = tensors[0] if tensors else None
        if callable(static) or any(map(needs_gradient, tensors)):
            import torch

            # A user's function may hold parameters, so it gets the precision that the user chose.
            dtype = getattr(torch, self._dtype if callable(static) else "float64")
            model = torch.empty(0, dtype=dtype, device=tensors[0].device if tensors else "cpu")
            sets = [like(paths, model) for paths in sets]
        else:
            sets = [to_numpy(paths).astype(np.float64, copy=False) for paths in sets]

        if isinstance(static, RBF):
            origin = like(to_numpy(sets[0])[(0,) * (sets[0].ndim - 1)], sets[0])
            sets = [static.features(paths, origin) for paths in sets]
            self._kind, self._extent = GAUSSIAN, max(map(_largest, sets))
        elif static is None or isinstance(static, Linear):
            sets = [paths - paths[..., :1, :] for paths in sets]
            self._kind, self._extent = LINEAR, 0.0
        elif isinstance(static, type) or not callable(static):
            raise SettingError(
                f"static_kernel must be None, RBF(...) or a function, not {static!r}"
            )
        self.x, self.y = sets[0], sets[-1]

    def matrix(self, x: Array, y: Array, symmetric: bool = False) -> Array:
        """(groups, rows, columns), from (groups, rows, points, channels) and the like."""
        return self._solve(x, y, "upper" if symmetric else "all", summed=False)

    def mean_between(self, x: Array, y: Array) -> Array:
        """The mean of `matrix`, which is never made."""
        return self._solve(x, y, "all", summed=True) / (x.shape[0] * x.shape[1] * y.shape[1])

    def mean_within(self, x: Array, name: str) -> Array:
        """The mean of `matrix(x, x)` off its diagonal."""
        groups, count = x.shape[:2]
        if count < 2:
            raise DataError(f"{name} has one sample, and an unbiased estimate needs at least two")
        return self._solve(x, x, "distinct", summed=True) / (groups * count * (count - 1) / 2)

    def result(self, values: Array) -> Array:
        """`values` in the library and precision of what was given."""
        if self._tensor is None:
            return to_numpy(values).astype(self._dtype, copy=False)[()]
        torch = library(self._tensor)
        if is_tensor(values):
            return values.to(getattr(torch, self._dtype))
        return torch.from_numpy(np.asarray(values, self._dtype)).to(self._tensor.device)

    def _solve(self, x: Array, y: Array, part: Part, summed: bool) -> Array:
        if callable(self._static):
            from marketloom.signature.custom import solve_custom

            return solve_custom(self._static, self._accuracy, x, y, part, summed)
        problem = Problem(self._kind, self._accuracy, self._extent, part, summed)
        if not is_tensor(x):
            return problem.solve(x, y).kernels
        from marketloom.signature.autograd import Kernels

        return Kernels.apply(problem, x, y)


def _checked(paths: Any, name: str) -> Array:
    paths = as_paths(paths, name)
    if paths.ndim not in (3, 4):
        raise DataError(
            f"{name} must have shape (paths, points, channels), not {tuple(paths.shape)}"
        )
    if paths.shape[-2] > MOST_POINTS:
        raise DataError(f"{name} has {paths.shape[-2]} points; thin it to {MOST_POINTS} or fewer")
    if not np.isfinite(to_numpy(paths)).all():
        raise DataError(f"{name} holds NaN or infinity; drop or fill those points")
    return paths


def _largest(paths: Array) -> float:
    return float(abs(to_numpy(paths)).max())
