"""The paper's search: every cell of a grid, on the same seeds."""

import math
from typing import NamedTuple

import numpy as np

from marketloom.calibration.space import Space
from marketloom.calibration.trials import Trials
from marketloom.core.errors import SettingError

POINTS = 5
FEWEST_DAYS = 8
MAX_CELLS = 20_000


class Grid(NamedTuple):
    """The places along each parameter, and (*cell, real path) scores."""

    axes: list[np.ndarray]
    scores: np.ndarray

    def best(self, weights: np.ndarray) -> np.ndarray:
        """The lowest cell under each row of weights for the real paths, as (row, parameter)."""
        totals = self.scores.reshape(-1, self.scores.shape[-1]) @ weights.T
        return cells(self.axes)[np.nanargmin(totals, axis=0)]

    def bounds(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """(2, parameter): two cells widened halfway to their neighbours, all that a grid shows."""
        bounds = []
        for axis, ends in zip(self.axes, np.c_[low, high], strict=True):
            borders = np.r_[0, (axis[1:] + axis[:-1]) / 2, 1]
            first, last = np.searchsorted(axis, ends)
            bounds.append(borders[[first, last + 1]])
        return np.transpose(bounds)


def grid_axes(space: Space) -> list[np.ndarray]:
    axes = [parameter.grid(POINTS) for parameter in space.parameters]
    if (count := math.prod(map(len, axes))) > MAX_CELLS:
        raise SettingError(
            f"the grid has {count:,} cells and the limit is {MAX_CELLS:,}; "
            "vary fewer parameters or use --search cma"
        )
    return axes


def cells(axes: list[np.ndarray]) -> np.ndarray:
    """Every combination, as (cell, parameter)."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def scan(trials: Trials, axes: list[np.ndarray], days: int) -> Grid:
    """Score each cell on `days` simulated days."""
    scores = trials.scores(cells(axes), days)
    if np.isnan(scores).all():
        raise trials.none_worked()
    return Grid(axes, scores.reshape(*map(len, axes), -1))
