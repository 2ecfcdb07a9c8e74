"""A user's own static kernel, written in Torch.

The function takes paths a (pairs, N, channels) and b (pairs, M, channels), and returns the
(pairs, N, M) values of a symmetric kernel. It runs on one tile of pairs at a time, and again for
the gradient, so no grid outlives its tile. Gradients reach every tensor that it uses.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.autograd.function import once_differentiable
from torch.utils.checkpoint import checkpoint

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.arrays import Array, for_solver, to_numpy
from marketloom.signature.pairs import GIVEN, UNWANTED
from marketloom.signature.solver import back_end
from marketloom.signature.tiles import Part, Tile, tiles


def solve_custom(
    static: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    accuracy: Accuracy,
    x: torch.Tensor,
    y: torch.Tensor,
    part: Part,
    summed: bool,
) -> torch.Tensor:
    """What `solver.solve` gives for the built-in static kernels."""

    def solve_tile(tile: Tile) -> torch.Tensor:
        a = x[tile.groups, tile.rows].flatten(0, 1)[tile.x_picks]
        b = y[tile.groups, tile.columns].flatten(0, 1)[tile.y_picks]
        grids, shape = static(a, b), (len(a), a.shape[1], b.shape[1])
        if getattr(grids, "shape", None) != shape:
            raise SettingError(f"the static kernel must return a tensor of {shape} for these paths")
        if not grids.isfinite().all():
            raise DataError("the static kernel returned NaN or infinity")
        return _FromGrids.apply(accuracy, grids.double().contiguous())

    shape = x.shape[0], x.shape[1], y.shape[1]
    kernels = x.new_zeros(() if summed else shape, dtype=torch.float64)
    for tile in tiles(*shape, part, cells=x.shape[2] * y.shape[2] * x.shape[3]):
        values = checkpoint(solve_tile, tile, use_reentrant=False)
        if summed:
            kernels = kernels + values.sum()
        else:
            kernels[tile[:3]][tile.places] = values
    return kernels if summed or part == "all" else kernels + kernels.triu(1).mT


class _FromGrids(torch.autograd.Function):
    """The signature kernel of each pair, from its static kernel's grid."""

    @staticmethod
    def forward(ctx: Any, accuracy: Accuracy, grids: torch.Tensor) -> torch.Tensor:
        ctx.accuracy = accuracy
        ctx.save_for_backward(grids)
        return _solve(accuracy, grids, None, UNWANTED)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[None, torch.Tensor]:
        (grids,) = ctx.saved_tensors
        gradient = for_solver(torch.zeros_like(grids))
        _solve(ctx.accuracy, grids, to_numpy(weights.contiguous()), gradient)
        return None, torch.as_tensor(gradient).to(grids)


def _solve(
    accuracy: Accuracy, grids: torch.Tensor, weights: np.ndarray | None, gradient: Array
) -> torch.Tensor:
    values, picks = for_solver(grids), np.arange(len(grids))
    extent = float(abs(values).max())
    solver = back_end(values)(GIVEN, accuracy, extent, values, values, gradient, UNWANTED)
    return torch.from_numpy(solver.solve(picks, picks, weights)).to(grids)
