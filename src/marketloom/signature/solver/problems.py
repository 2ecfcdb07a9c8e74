"""Kernels of many pairs and their weighted gradients, tile by tile, on all threads or on a GPU."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from marketloom.core.threads import parallel_map
from marketloom.signature.arrays import Array, is_tensor
from marketloom.signature.solver.cpu.launch import CpuSolver
from marketloom.signature.solver.pairs import UNWANTED, Method, PairSolver
from marketloom.signature.solver.tiles import Part, Tile, tiles

_TILES_IN_FLIGHT = 128  # bounds the memory of results that wait to be added up
_CHANNELS_TO_A_CELL = 64  # so many cost as much as the rest of a cell


@dataclass
class Problem:
    """A `part` of the pairs of x (groups, rows, points, channels) and y (groups, columns, ...).

    Unless `part` is "all", y equals x. The paths come from `for_solver`.

    Attributes:
        kernels: what `solve` finds, in NumPy: the matrix or, if `summed`, the sum over the pairs.
        gradients: for each `wanted` input, that of the kernels' sum, times `weights` if given.
    """

    method: Method
    x: Array
    y: Array
    part: Part
    wanted: Sequence[bool] = (False, False)
    weights: np.ndarray | None = None
    summed: bool = False

    def __post_init__(self) -> None:
        self.shape = self.x.shape[0], self.x.shape[1], self.y.shape[1]
        self.kernels: Array = 0.0 if self.summed else np.empty(self.shape)
        self.gradients = self._blank_gradients(self.x, self.y)

    def tiles(self) -> Iterator[Tile]:
        _, _, points, channels = self.x.shape
        cells = points * self.y.shape[2] * 4 ** (self.method.accuracy.dyadic_order or 0)
        cells *= (1 + channels // _CHANNELS_TO_A_CELL) * (1 + any(self.wanted))
        # A GPU wants the largest tiles, and bounds its own memory.
        return tiles(*self.shape, self.part, 1 if is_tensor(self.x) else cells)

    def solve(self, tile: Tile) -> tuple[np.ndarray, Array, Array]:
        """One tile's kernels, and its parts of the gradients."""
        x, y = _merged(self.x[tile.groups, tile.rows]), _merged(self.y[tile.groups, tile.columns])
        of_x, of_y = self._blank_gradients(x, y)
        solver = back_end(x)(*self.method, x, y, of_x, of_y)
        shares = self._shares(tile) if any(self.wanted) else None
        return solver.solve(tile.x_picks, tile.y_picks, shares), of_x, of_y

    def add(self, tile: Tile, values: np.ndarray, of_x: Array, of_y: Array) -> None:
        for which, span, part in ((0, tile.rows, of_x), (1, tile.columns, of_y)):
            if self.wanted[which]:
                target = self.gradients[which][tile.groups, span]
                target += part.reshape(target.shape)
        if self.summed:
            self.kernels += values.sum()
            return
        self.kernels[tile.spans][tile.places] = values
        if self.part != "all":
            self.kernels.swapaxes(1, 2)[tile.spans][tile.places] = values

    def _blank_gradients(self, x: Array, y: Array) -> tuple[Array, Array]:
        return _zeros(x) if self.wanted[0] else UNWANTED, _zeros(y) if self.wanted[1] else UNWANTED

    def _shares(self, tile: Tile) -> np.ndarray:
        """The weight of each pair in a tile. One that was solved for two entries takes both."""
        if self.weights is None:
            return np.ones(len(tile.x_picks))
        shares = self.weights[tile.spans][tile.places]
        if self.part == "all":
            return shares
        group, row, column = tile.places_in_whole()
        return shares + (row != column) * self.weights[group, column, row]


def solve(problems: list[Problem]) -> list[Problem]:
    """Solve the problems together, so that no thread waits between one and the next."""
    remaining = ((problem, tile) for problem in problems for tile in problem.tiles())
    while wave := list(islice(remaining, _TILES_IN_FLIGHT)):
        wave.sort(key=lambda job: -len(job[1].x_picks))  # so that threads finish together
        # A GPU's current stream belongs to the calling thread.
        apply = map if len(wave) == 1 or is_tensor(problems[0].x) else parallel_map
        results = apply(lambda job: job[0].solve(job[1]), wave)
        for (problem, tile), result in zip(wave, results, strict=True):
            problem.add(tile, *result)
    return problems


def back_end(paths: Array) -> type[PairSolver]:
    """The solver for paths from `for_solver`."""
    if not is_tensor(paths):
        return CpuSolver
    from marketloom.signature.solver.gpu.launch import GpuSolver

    return GpuSolver


def _zeros(paths: Array) -> Array:
    return paths.new_zeros(paths.shape) if is_tensor(paths) else np.zeros(paths.shape)


def _merged(paths: Array) -> Array:
    if not (is_tensor(paths) or paths.flags.carray):
        paths = np.array(paths, order="C")
    return paths.reshape(-1, *paths.shape[2:])
