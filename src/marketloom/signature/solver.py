"""Kernels of many pairs, and their weighted gradients: tile by tile, on all threads, in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from marketloom.core.threads import parallel_map, thread_count
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.cpu.pairs import PairSolver
from marketloom.signature.tiles import Part, Tile, tiles

_TILES_PER_THREAD = 16  # in flight at once, which bounds the memory of their results
_UNWANTED = np.empty((0, 0, 0))


class Solution(NamedTuple):
    """The kernels, as a matrix or as their sum, and the gradient for each input that wanted one."""

    kernels: np.ndarray
    gradients: list[np.ndarray | None]


@dataclass(frozen=True)
class Problem:
    """Which pairs of x (groups, rows, points, channels) and y (groups, columns, ...) to solve.

    Unless `part` is "all", y is x. With `summed`, no matrix is made, and each pair counts once.
    """

    kind: int
    accuracy: Accuracy
    extent: float
    part: Part
    summed: bool

    def solve(
        self,
        x: np.ndarray,
        y: np.ndarray,
        wanted: tuple[bool, ...] = (False, False),
        weights: np.ndarray | None = None,
    ) -> Solution:
        """The kernels, and the `wanted` gradients of their sum, each times its entry of `weights`."""
        gradients = [
            np.zeros(a.shape) if want else None for a, want in zip((x, y), wanted, strict=True)
        ]

        def solve_tile(tile: Tile) -> tuple[np.ndarray, list[np.ndarray]]:
            paths = [_merged(x[tile.groups, tile.rows]), _merged(y[tile.groups, tile.columns])]
            parts = [
                np.zeros(a.shape) if want else _UNWANTED
                for a, want in zip(paths, wanted, strict=True)
            ]
            solver = PairSolver(self.kind, self.accuracy, self.extent, *paths, *parts)
            shares = self.shares(tile, weights) if any(wanted) else None
            return solver.solve(tile.x_picks, tile.y_picks, shares), parts

        def gather(tile: Tile, parts: list[np.ndarray]) -> None:
            for gradient, span, part in zip(gradients, tile[1:3], parts, strict=True):
                if gradient is not None:
                    target = gradient[tile.groups, span]
                    target += part.reshape(target.shape)

        return Solution(self.run(x.shape, y.shape, solve_tile, gather), gradients)

    def run(
        self,
        x_shape: tuple[int, ...],
        y_shape: tuple[int, ...],
        solve_tile: Callable[[Tile], tuple[np.ndarray, list]],
        gather: Callable[[Tile, list], None],
    ) -> np.ndarray:
        """Solve every tile, `gather` their gradients in order, and return the kernels."""
        shape = x_shape[0], x_shape[1], y_shape[1]
        cells = (
            x_shape[2]
            * y_shape[2]
            * (1 + x_shape[3] // 32)
            * 4 ** (self.accuracy.dyadic_order or 0)
        )
        kernels = np.zeros(() if self.summed else shape)
        remaining = tiles(*shape, self.part, cells)
        while wave := list(islice(remaining, _TILES_PER_THREAD * thread_count())):
            for tile, (values, parts) in zip(wave, parallel_map(solve_tile, wave), strict=True):
                gather(tile, parts)
                if self.summed:
                    kernels += values.sum()
                    continue
                kernels[tile[:3]][tile.places] = values
                if self.part != "all":
                    kernels.swapaxes(1, 2)[tile[:3]][tile.places] = values
        return kernels

    def shares(self, tile: Tile, weights: np.ndarray | None) -> np.ndarray:
        """The weight of each pair in a tile. One that was solved for two entries takes both."""
        if weights is None:
            return np.ones(len(tile.x_picks))
        shares = weights[tile[:3]][tile.places]
        if self.part == "all":
            return shares
        _, row, column = tile.places
        mirrored = row + tile.rows.start != column + tile.columns.start
        return shares + mirrored * weights.swapaxes(1, 2)[tile[:3]][tile.places]


def _merged(paths: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(paths).reshape(-1, *paths.shape[2:])
