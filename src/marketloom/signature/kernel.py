"""The door to the solver: checks paths, applies the static kernel's map, and picks the route."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.arrays import (
    Array,
    as_paths,
    for_solver,
    is_tensor,
    library,
    like,
    needs_gradient,
    on_gpu,
    to_numpy,
)
from marketloom.signature.pairs import GAUSSIAN, LINEAR
from marketloom.signature.solver import Problem, Solution, solve
from marketloom.signature.static import RBF, Linear
from marketloom.signature.tiles import Part

StaticKernel: TypeAlias = Linear | RBF | Callable[[Any, Any], Any] | None

MOST_POINTS = 8000


class Term(NamedTuple):
    """`factor` times the sum of the kernels of some pairs."""

    x: Array
    y: Array
    part: Part
    factor: float


def between(x: Array, y: Array, weight: float) -> Term:
    """`weight` times the mean kernel between the paths of x and those of y in their group."""
    return Term(x, y, "all", weight / (x.shape[0] * x.shape[1] * y.shape[1]))


def within(x: Array, name: str) -> Term:
    """The mean kernel between two different paths of a group."""
    groups, count = x.shape[:2]
    if count < 2:
        raise DataError(f"{name} has one sample, and an unbiased estimate needs at least two")
    return Term(x, x, "distinct", 2 / (groups * count * (count - 1)))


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
        if callable(static) or on_gpu(self._tensor) or any(map(needs_gradient, tensors)):
            import torch

            # A user's function may hold parameters, so it gets the precision that the user chose.
            dtype = getattr(torch, self._dtype if callable(static) else "float64")
            model = torch.empty(0, dtype=dtype, device=tensors[0].device if tensors else "cpu")
            sets = [like(paths, model) for paths in sets]
        else:
            sets = [to_numpy(paths).astype(np.float64, copy=False) for paths in sets]

        if isinstance(static, RBF):
            origin = like(for_solver(sets[0])[(0,) * (sets[0].ndim - 1)], sets[0])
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
        part: Part = "upper" if symmetric else "all"
        if callable(self._static):
            return self._custom(x, y, part, summed=False)
        problem = Problem(self._kind, self._accuracy, self._extent, part, summed=False)
        if not is_tensor(x):
            return solve([Solution(problem, x, y)])[0].kernels
        from marketloom.signature.autograd import Matrix

        return Matrix.apply(problem, x, y)

    def total(self, *terms: Term) -> Array:
        """The sum of the terms. No matrix is made."""
        if callable(self._static):
            return sum(self._custom(t.x, t.y, t.part, summed=True) * t.factor for t in terms)
        problems = [Problem(self._kind, self._accuracy, self._extent, t.part, True) for t in terms]
        if not is_tensor(self.x):
            solutions = solve([Solution(p, t.x, t.y) for p, t in zip(problems, terms, strict=True)])
            return sum(s.kernels * t.factor for s, t in zip(solutions, terms, strict=True))
        from marketloom.signature.autograd import Total

        paths = [each for term in terms for each in (term.x, term.y)]
        return Total.apply(problems, [term.factor for term in terms], *paths)

    def result(self, values: Array) -> Array:
        """`values` in the library and precision of what was given."""
        if self._tensor is None:
            return to_numpy(values).astype(self._dtype, copy=False)[()]
        torch = library(self._tensor)
        if is_tensor(values):
            return values.to(getattr(torch, self._dtype))
        return torch.from_numpy(np.asarray(values, self._dtype)).to(self._tensor.device)

    def _custom(self, x: Array, y: Array, part: Part, summed: bool) -> Array:
        from marketloom.signature.custom import solve_custom

        return solve_custom(cast(Any, self._static), self._accuracy, x, y, part, summed)


def _checked(paths: Any, name: str) -> Array:
    paths = as_paths(paths, name)
    if paths.ndim not in (3, 4):
        raise DataError(
            f"{name} must have shape (paths, points, channels), not {tuple(paths.shape)}"
        )
    if paths.shape[-2] > MOST_POINTS:
        raise DataError(f"{name} has {paths.shape[-2]} points; thin it to {MOST_POINTS} or fewer")
    values = for_solver(paths)
    if not library(values).isfinite(values).all():
        raise DataError(f"{name} holds NaN or infinity; drop or fill those points")
    return paths


def _largest(paths: Array) -> float:
    return float(abs(for_solver(paths)).max())
