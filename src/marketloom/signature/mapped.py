"""The signature kernel of a `StaticKernel`: its map is applied once, and the rest is compiled."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from marketloom.signature.arrays import (
    Array,
    for_solver,
    library,
    like,
    needs_gradient,
    on_gpu,
    to_numpy,
)
from marketloom.signature.kernel import Kernel, Mean, X, Y, equal, grouped
from marketloom.signature.solver.accuracy import Accuracy
from marketloom.signature.solver.forms import INNER_PRODUCT
from marketloom.signature.solver.problems import Problem, solve
from marketloom.signature.solver.tiles import Part
from marketloom.signature.static.base import StaticKernel

_MANY_CELLS = 2**24  # some milliseconds
_FAINT = 0.05  # of a lengthscale


class MappedKernel(Kernel):
    def __init__(
        self, x: Array, y: Array, static: StaticKernel, tolerance: float, dyadic_order: int | None
    ) -> None:
        settings, slope = static.parameters(), static.slope()
        super().__init__(x, y, settings)
        sets = list(self.given[:1] if y is x else self.given)
        followed = slope is None and any(map(needs_gradient, (*sets, *settings)))
        if followed or on_gpu(self.tensor):
            model = self.tensor.new_empty(0, dtype=library(self.tensor).float64)
            sets = [like(paths if followed else for_solver(paths), model) for paths in sets]
        else:
            sets = [to_numpy(paths).astype(np.float64, copy=False) for paths in sets]
        origin = like(for_solver(sets[0])[(0,) * (sets[0].ndim - 1)], sets[0])
        sets = [static.features(paths, origin) for paths in sets]

        # Gradients by the features go to the `_sources`, times `_slope`.
        self._sources = (sets[0], sets[-1]) if followed else self.given
        self._slope, self._wanted = slope or 1.0, [needs_gradient(each) for each in self._sources]
        sets = [for_solver(features) for features in sets]
        self._features, self._form = (sets[0], sets[-1]), static.form
        # An inner product has no origin to be far from.
        self._extent = (
            0.0 if static.form == INNER_PRODUCT else max(float(abs(s).max()) for s in sets)
        )
        self._tolerance, self._dyadic_order = tolerance, dyadic_order

    def matrix(self, groups: int, shape: tuple[int, ...]) -> Array:
        (x, y), accuracy = (
            (grouped(paths, groups) for paths in self._features),
            self._accuracy(groups),
        )
        part: Part = "upper" if equal(*self._features) else "all"
        (problem,) = solve([Problem(self._form, accuracy, self._extent, x, y, part)])

        def pull_back(weights: Array) -> Sequence[Array]:
            """Solves again, since keeping the grids would cost memory for each pair."""
            # Separate tensors with equal values each need their own gradient from every entry.
            part: Part = "upper" if self.given[X] is self.given[Y] else "all"
            weights = to_numpy(weights).reshape(groups, x.shape[1], y.shape[1])
            weights = np.multiply(weights, self._slope, dtype=np.float64)
            again = Problem(self._form, accuracy, self._extent, x, y, part, self._wanted, weights)
            return solve([again])[0].gradients

        return self._result(problem.kernels.reshape(shape), pull_back)

    def total(self, groups: int, *means: Mean) -> Array:
        """The weights are known beforehand, so the gradients come from the same pass."""
        sets, accuracy = (
            [grouped(paths, groups) for paths in self._features],
            self._accuracy(groups),
        )
        factors = [mean.factor(sets) for mean in means]
        problems = [
            Problem(
                *(self._form, accuracy, self._extent, sets[mean.rows], sets[mean.columns]),
                *(mean.part, (self._wanted[mean.rows], self._wanted[mean.columns])),
                summed=True,
            )
            for mean in means
        ]
        value, gradients = 0.0, [0, 0]
        for mean, factor, problem in zip(means, factors, solve(problems), strict=True):
            value += factor * problem.kernels
            for which, gradient in zip((mean.rows, mean.columns), problem.gradients, strict=True):
                if gradient is not None:
                    gradients[which] += factor * self._slope * gradient
        return self._result(value, lambda weight: [each * weight.item() for each in gradients])

    def _accuracy(self, groups: int) -> Accuracy:
        """Float64 paths start in float32 where that saves real time and blurs no difference."""
        x, y = self._features
        cells = math.prod(x.shape[:-1]) * math.prod(y.shape[:-1]) // groups
        single = self.dtype == "float32" or (
            cells >= _MANY_CELLS and self._dyadic_order is None and _distinct(x) and _distinct(y)
        )
        least_dtype = "float32" if single else "float64"
        return Accuracy(self._tolerance, self._dyadic_order, self.dtype, least_dtype)

    def _result(self, values: Array, pull_back: Callable[[Array], Sequence[Array]]) -> Array:
        values = np.asarray(values, self.dtype)
        if self.tensor is None:
            return values[()]
        if not any(self._wanted):
            return library(self.tensor).from_numpy(values).to(self.tensor.device)
        from marketloom.signature.autograd import WithGradient

        return WithGradient.apply(values, self.tensor.device, pull_back, *self._sources)


def _distinct(features: Array) -> bool:
    """Whether the paths differ from each other, and only faintly in no channel.

    Faint differences are within the tolerance of none at all, yet an MMD in float64 can see them.
    """
    xp, paths = library(features), features.reshape(-1, *features.shape[-2:])
    spreads = xp.amax(xp.amax(paths, 0) - xp.amin(paths, 0), 0)
    return bool(spreads.any() and (spreads[spreads > 0] >= _FAINT).all())
