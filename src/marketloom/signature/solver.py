"""Kernels of many pairs, and their weighted gradients: tile by tile, on all threads, in NumPy."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from marketloom.core.threads import parallel_map
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.cpu.pairs import UNWANTED, PairSolver
from marketloom.signature.tiles import Part, Tile, tiles

_TILES_IN_FLIGHT = 128  # bounds the memory of results that wait to be added up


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
        """The kernels, and the `wanted` gradients of their sum, times `weights` if given."""

        def solve_tile(tile: Tile) -> tuple[np.ndarray, list[np.ndarray]]:
            paths = _merged(x[tile.groups, tile.rows]), _merged(y[tile.groups, tile.columns])
            parts = [np.zeros(paths[n].shape) if wanted[n] else UNWANTED for n in range(2)]
            solver = PairSolver(self.kind, self.accuracy, self.extent, *paths, parts[0], parts[1])
            shares = self._shares(tile, weights) if any(wanted) else None
            return solver.solve(tile.x_picks, tile.y_picks, shares), parts

        shape = x.shape[0], x.shape[1], y.shape[1]
        kernels = np.zeros(() if self.summed else shape)
        gradients = [np.zeros(paths.shape) if wanted[n] else None for n, paths in enumerate((x, y))]
        cells = x.shape[2] * y.shape[2] * (1 + x.shape[3] // 64) * (1 + any(wanted))
        remaining = tiles(*shape, self.part, cells * 4 ** (self.accuracy.dyadic_order or 0))
        while wave := list(islice(remaining, _TILES_IN_FLIGHT)):
            wave.sort(key=lambda tile: -len(tile.x_picks))  # so that threads finish together
            for tile, (values, parts) in zip(wave, parallel_map(solve_tile, wave), strict=True):
                for gradient, span, part in zip(gradients, tile[1:3], parts, strict=True):
                    if gradient is not None:
                        target = gradient[tile.groups, span]
                        target += part.reshape(target.shape)
                if self.summed:
                    kernels += values.sum()
                    continue
                kernels[tile[:3]][tile.places] = values
                if self.part != "all":
                    kernels.swapaxes(1, 2)[tile[:3]][tile.places] = values
        return Solution(kernels, gradients)

    def _shares(self, tile: Tile, weights: np.ndarray | None) -> np.ndarray:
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
