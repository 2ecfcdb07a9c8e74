"""The signature kernel of a `StaticKernel`: its map is applied once, and the rest is compiled."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.arrays import (
    Array,
    for_solver,
    largest,
    library,
    like,
    needs_gradient,
    on_gpu,
    to_numpy,
)
from marketloom.signature.kernel import Kernel, Mean, X, Y, equal, grouped
from marketloom.signature.solver.accuracy import Accuracy
from marketloom.signature.solver.forms import INNER_PRODUCT
from marketloom.signature.solver.pairs import Method
from marketloom.signature.solver.problems import Problem, solve
from marketloom.signature.solver.tiles import Part
from marketloom.signature.static.base import StaticKernel

_MANY_CELLS = 2**24  # some milliseconds
_FAINT = 0.05  # of a lengthscale


class MappedKernel(Kernel):
    """Each Torch operation costs as much as a small solve, so Torch follows only what it must."""

    def __init__(
        self, x: Array, y: Array, static: StaticKernel, tolerance: float, dyadic_order: int | None
    ) -> None:
        settings, slope = static.parameters(), static.slope()
        super().__init__(x, y, settings)
        followed = slope is None and any(map(needs_gradient, (*self.given, *settings)))
        features = self._mapped(static, self.given if followed else self.values, followed)
        # Gradients by the features go to the `_sources`, times `_slope`.
        self._sources: Sequence[Array] = features if followed else self.given
        self._slope = slope or 1.0
        self._wanted = tuple(map(needs_gradient, self._sources))
        self._features = tuple(map(for_solver, features)) if followed else features
        self._form, self._tolerance, self._dyadic_order = static.form, tolerance, dyadic_order

    def matrix(self, groups: int, shape: tuple[int, ...]) -> Array:
        x, y = grouped(self._features[X], groups), grouped(self._features[Y], groups)
        method = self._method(groups)
        (problem,) = solve([Problem(method, x, y, "upper" if equal(x, y) else "all")])

        def pull_back(weights: Array) -> Sequence[Array]:
            """Solves again, since keeping the grids would cost memory for each pair."""
            # Separate tensors with equal values each need their own gradient from every entry.
            part: Part = "upper" if self.given[X] is self.given[Y] else "all"
            weights = np.multiply(to_numpy(weights), self._slope, dtype=np.float64)
            again = Problem(method, x, y, part, self._wanted, weights.reshape(problem.shape))
            return solve([again])[0].gradients

        return self._result(problem.kernels.reshape(shape), pull_back)

    def total(self, groups: int, *means: Mean) -> Array:
        """The weights are known beforehand, so the gradients come from the same pass."""
        sets, method = [grouped(paths, groups) for paths in self._features], self._method(groups)
        factors, problems = [mean.factor(sets) for mean in means], []
        for mean in means:
            wanted = self._wanted[mean.rows], self._wanted[mean.columns]
            x, y = sets[mean.rows], sets[mean.columns]
            problems.append(Problem(method, x, y, mean.part, wanted, summed=True))
        value, gradients = 0.0, [0, 0]
        for mean, factor, problem in zip(means, factors, solve(problems), strict=True):
            value += factor * problem.kernels
            for which, gradient in zip((mean.rows, mean.columns), problem.gradients, strict=True):
                if self._wanted[which]:
                    gradients[which] += factor * self._slope * gradient
        return self._result(value, lambda weight: [each * weight.item() for each in gradients])

    def _mapped(
        self, static: StaticKernel, sets: Sequence[Array], followed: bool
    ) -> tuple[Array, ...]:
        """The features of x and y in float64: tensors if on a GPU or if Torch must follow them."""
        first = (0,) * (sets[X].ndim - 1)
        if followed or on_gpu(self.tensor):
            model = self.tensor.new_empty(0, dtype=library(self.tensor).float64)
            x, y = like(sets[X], model), like(sets[Y], model)
            origin = x.detach()[first]
        else:
            x, y = (to_numpy(paths).astype(np.float64, copy=False) for paths in sets)
            origin = x[first]
        x = _features(static, x, origin)
        return x, x if sets[Y] is sets[X] else _features(static, y, origin)

    def _method(self, groups: int) -> Method:
        """Float64 paths start in float32 where that saves real time and blurs no difference."""
        x, y = self._features
        single = self.dtype == "float32" or (
            math.prod(x.shape[:-1] + y.shape[:-1]) >= groups * _MANY_CELLS
            and self._dyadic_order is None
            and _distinct(x)
            and _distinct(y)
        )
        least_dtype = "float32" if single else "float64"
        accuracy = Accuracy(self._tolerance, self._dyadic_order, self.dtype, least_dtype)
        if self._form == INNER_PRODUCT:
            return Method(self._form, accuracy, extent=0.0)  # the sums of z bound its rounding
        extents = largest(x), largest(y)
        if math.isnan(sum(extents)):
            raise DataError("the static kernel's features hold NaN")
        return Method(self._form, accuracy, max(extents))

    def _result(self, values: Array, pull_back: Callable[[Array], Sequence[Array]]) -> Array:
        values = np.asarray(values, self.dtype)
        if self.tensor is None:
            return values[()]
        if not any(self._wanted):
            return library(self.tensor).from_numpy(values).to(self.tensor.device)
        from marketloom.signature.autograd import WithGradient

        return WithGradient.apply(values, self.tensor.device, pull_back, *self._sources)


def _features(static: StaticKernel, points: Array, origin: Array) -> Array:
    features = static.features(points, origin)
    if features.shape[:-1] != points.shape[:-1] or features.dtype != points.dtype:
        raise SettingError(
            f"{type(static).__name__}.features must keep the precision of the points, and all of "
            "their shape but the channels"
        )
    return features


def _distinct(features: Array) -> bool:
    """Whether the paths differ from each other, and only faintly in no channel.

    Faint differences are within the tolerance of none at all, yet an MMD in float64 can see them.
    """
    xp, paths = library(features), features.reshape(-1, *features.shape[-2:])
    spreads = xp.amax(xp.amax(paths, 0) - xp.amin(paths, 0), 0)
    return bool(spreads.any() and (spreads[spreads > 0] >= _FAINT).all())
