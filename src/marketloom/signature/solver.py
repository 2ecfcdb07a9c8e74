"""Kernels of many pairs and their weighted gradients, tile by tile, on all threads or on a GPU."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from marketloom.core.threads import parallel_map
from marketloom.signature.accuracy import Accuracy
from marketloom.signature.arrays import Array, is_tensor
from marketloom.signature.cpu.pairs import CpuSolver
from marketloom.signature.pairs import UNWANTED, PairSolver
from marketloom.signature.tiles import Part, Tile, tiles

_TILES_IN_FLIGHT = 128  # bounds the memory of results that wait to be added up


class Problem(NamedTuple):
    """Which pairs of x (groups, rows, points, channels) and y (groups, columns, ...) to solve.

    Unless `part` is "all", y is x. With `summed`, no matrix is made, and each pair counts once.
    """

    kind: int
    accuracy: Accuracy
    extent: float
    part: Part
    summed: bool


class Solution:
    """A problem on paths from `for_solver`, with the results that `solve` fills in.

    Attributes:
        kernels: the matrix or its sum, in NumPy.
        gradients: for each `wanted` input, that of the kernels' sum, times `weights` if given.
    """

    def __init__(
        self,
        problem: Problem,
        x: Array,
        y: Array,
        wanted: Sequence[bool] = (False, False),
        weights: np.ndarray | None = None,
    ) -> None:
        self.problem, self.x, self.y, self.wanted, self.weights = problem, x, y, wanted, weights
        self.shape = x.shape[0], x.shape[1], y.shape[1]
        self.kernels = np.zeros(() if problem.summed else self.shape)
        self.gradients = [_zeros(paths) if wanted[n] else None for n, paths in enumerate((x, y))]

    def tiles(self) -> Iterator[Tile]:
        x, y, (_, accuracy, _, part, _) = self.x, self.y, self.problem
        cells = x.shape[2] * y.shape[2] * (1 + x.shape[3] // 64) * (1 + any(self.wanted))
        cells *= 4 ** (accuracy.dyadic_order or 0)
        # A GPU wants the largest tiles, and bounds its own memory.
        return tiles(*self.shape, part, 1 if is_tensor(x) else cells)

    def solve(self, tile: Tile) -> tuple[np.ndarray, list[Array]]:
        """One tile's kernels, and its parts of the gradients."""
        paths = _merged(self.x[tile.groups, tile.rows]), _merged(self.y[tile.groups, tile.columns])
        parts = [_zeros(paths[n]) if self.wanted[n] else UNWANTED for n in range(2)]
        solver = back_end(self.x)(*self.problem[:3], *paths, parts[0], parts[1])
        shares = self._shares(tile) if any(self.wanted) else None
        return solver.solve(tile.x_picks, tile.y_picks, shares), parts

    def add(self, tile: Tile, values: np.ndarray, parts: list[Array]) -> None:
        for gradient, span, part in zip(self.gradients, tile[1:3], parts, strict=True):
            if gradient is not None:
                target = gradient[tile.groups, span]
                target += part.reshape(target.shape)
        if self.problem.summed:
            self.kernels += values.sum()
            return
        self.kernels[tile[:3]][tile.places] = values
        if self.problem.part != "all":
            self.kernels.swapaxes(1, 2)[tile[:3]][tile.places] = values

    def _shares(self, tile: Tile) -> np.ndarray:
        """The weight of each pair in a tile. One that was solved for two entries takes both."""
        if self.weights is None:
            return np.ones(len(tile.x_picks))
        shares = self.weights[tile[:3]][tile.places]
        if self.problem.part == "all":
            return shares
        _, row, column = tile.places
        mirrored = row + tile.rows.start != column + tile.columns.start
        return shares + mirrored * self.weights.swapaxes(1, 2)[tile[:3]][tile.places]


def solve(solutions: list[Solution]) -> list[Solution]:
    """Fill in the solutions together, so that no thread waits between one and the next."""
    remaining = ((solution, tile) for solution in solutions for tile in solution.tiles())
    # A GPU's current stream belongs to the calling thread.
    apply = map if is_tensor(solutions[0].x) else parallel_map
    while wave := list(islice(remaining, _TILES_IN_FLIGHT)):
        wave.sort(key=lambda job: -len(job[1].x_picks))  # so that threads finish together
        results = apply(lambda job: job[0].solve(job[1]), wave)
        for (solution, tile), result in zip(wave, results, strict=True):
            solution.add(tile, *result)
    return solutions


def back_end(paths: Array) -> type[PairSolver]:
    """The solver for paths from `for_solver`."""
    if not is_tensor(paths):
        return CpuSolver
    from marketloom.signature.gpu.pairs import GpuSolver

    return GpuSolver


def _zeros(paths: Array) -> Array:
    return paths.new_zeros(paths.shape) if is_tensor(paths) else np.zeros(paths.shape)


def _merged(paths: Array) -> Array:
    paths = paths if is_tensor(paths) else np.ascontiguousarray(paths)
    return paths.reshape(-1, *paths.shape[2:])
