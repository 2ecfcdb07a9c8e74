"""The signature kernel of a user's own static kernel, written in Torch.

The function takes paths a (pairs, N, channels) and b (pairs, M, channels), and returns the
(pairs, N, M) values of a symmetric kernel. It runs on one tile of pairs at a time, and again for
the gradient, so no grid outlives its tile. Gradients reach every tensor that it uses.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.utils.checkpoint import checkpoint

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.arrays import (
    Array,
    for_solver,
    largest,
    like,
    needs_gradient,
    on_gpu,
    to_numpy,
)
from marketloom.signature.kernel import Kernel, Mean, equal, grouped
from marketloom.signature.solver.accuracy import Accuracy
from marketloom.signature.solver.forms import GIVEN
from marketloom.signature.solver.pairs import UNWANTED, Method
from marketloom.signature.solver.problems import back_end
from marketloom.signature.solver.tiles import Part, Tile, tiles

_STAY_CACHED = 8  # a cell counts as so many more channels, which keeps a tile's grids in the cache


class CustomKernel(Kernel):
    def __init__(
        self,
        x: Array,
        y: Array,
        static: Callable[[Tensor, Tensor], Tensor],
        tolerance: float,
        dyadic_order: int | None,
    ) -> None:
        super().__init__(x, y)
        self._static = static
        self._accuracy = Accuracy(tolerance, dyadic_order, self.dtype, self.dtype)
        # The function may hold parameters, so it gets the precision that the user chose.
        device = "cpu" if self.tensor is None else self.tensor.device
        self._model = torch.empty(0, dtype=getattr(torch, self.dtype), device=device)
        self._sets = [like(paths, self._model) for paths in self.given]

    def matrix(self, groups: int, shape: tuple[int, ...]) -> Array:
        x, y = (grouped(paths, groups) for paths in self._sets)
        symmetric = equal(x, y)
        # Separate tensors with equal values each need their own gradient from every entry.
        separate = self.given[0] is not self.given[1] and (needs_gradient(x) or needs_gradient(y))
        part: Part = "upper" if symmetric and not separate else "all"
        cut, values = zip(*self._solved(x, y, part), strict=True)
        places = np.concatenate([tile.places_in_whole() for tile in cut], axis=1)
        kernels = x.new_zeros((groups, x.shape[1], y.shape[1]), dtype=torch.float64)
        kernels[tuple(places)] = torch.cat(values)
        if part == "upper":
            kernels = kernels + kernels.triu(1).mT
        elif symmetric:
            kernels = (kernels / 2 + kernels.mT / 2).detach() + (kernels - kernels.detach())
        return self._result(kernels.reshape(shape))

    def total(self, groups: int, *means: Mean) -> Array:
        sets = [grouped(paths, groups) for paths in self._sets]
        factors = [mean.factor(sets) for mean in means]
        return self._result(
            sum(
                factor * values.sum()
                for mean, factor in zip(means, factors, strict=True)
                for _, values in self._solved(sets[mean.rows], sets[mean.columns], mean.part)
            )
        )

    def _solved(self, x: Tensor, y: Tensor, part: Part) -> Iterator[tuple[Tile, Tensor]]:
        def solve_tile(tile: Tile) -> Tensor:
            a = x[tile.groups, tile.rows].flatten(0, 1)[tile.x_picks]
            b = y[tile.groups, tile.columns].flatten(0, 1)[tile.y_picks]
            grids, shape = self._static(a, b), (len(a), a.shape[1], b.shape[1])
            if getattr(grids, "shape", None) != shape:
                raise SettingError(
                    f"the static kernel must return a tensor of {shape} for these paths"
                )
            if not math.isfinite(extent := largest(grids.detach())):
                raise DataError("the static kernel returned NaN or infinity")
            method = Method(GIVEN, self._accuracy, extent)
            return _FromGrids.apply(method, grids.double().contiguous())

        cells = x.shape[2] * y.shape[2] * (x.shape[3] + (0 if on_gpu(x) else _STAY_CACHED))
        for tile in tiles(x.shape[0], x.shape[1], y.shape[1], part, cells):
            if self.tensor is not None and torch.is_grad_enabled():
                values = checkpoint(solve_tile, tile, use_reentrant=False)
            else:
                values = torch.no_grad()(solve_tile)(tile)
            yield tile, values

    def _result(self, values: Array) -> Array:
        values = values.to(self._model)
        return to_numpy(values)[()] if self.tensor is None else values


class _FromGrids(torch.autograd.Function):
    """The signature kernel of each pair, from its static kernel's grid."""

    @staticmethod
    def forward(ctx: Any, method: Method, grids: Tensor) -> Tensor:
        ctx.method = method
        ctx.save_for_backward(grids)
        return _solve(method, grids, None, UNWANTED)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: Tensor) -> tuple[None, Tensor]:
        (grids,) = ctx.saved_tensors
        gradient = for_solver(torch.zeros_like(grids))
        _solve(ctx.method, grids, to_numpy(weights.contiguous()), gradient)
        return None, torch.as_tensor(gradient).to(grids)


def _solve(method: Method, grids: Tensor, weights: np.ndarray | None, gradient: Array) -> Tensor:
    values, picks = for_solver(grids), np.arange(len(grids))
    solver = back_end(values)(*method, values, values, gradient, UNWANTED)
    return torch.from_numpy(solver.solve(picks, picks, weights)).to(grids)
