"""The door to the solver: two sets of paths are checked, and results leave as the paths came."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from marketloom.core.errors import DataError
from marketloom.signature.arrays import Array, as_paths, for_solver, is_tensor, library
from marketloom.signature.solver.tiles import Part

MOST_POINTS = 8000
X, Y = 0, 1  # the two sets of paths


class Mean(NamedTuple):
    """`weight` times the mean kernel between two different paths of a group, one from each set."""

    rows: int
    columns: int
    weight: float

    @property
    def part(self) -> Part:
        return "distinct" if self.rows == self.columns else "all"

    def factor(self, sets: list[Array]) -> float:
        """The weight of each pair in `part`, for sets of (groups, paths, points, channels)."""
        (groups, rows, *_), columns = sets[self.rows].shape, sets[self.columns].shape[1]
        if self.rows != self.columns:
            return self.weight / (groups * rows * columns)
        if rows < 2:
            name = "xy"[self.rows]
            raise DataError(f"{name} has one sample, and an unbiased estimate needs at least two")
        return 2 * self.weight / (groups * rows * (rows - 1))


class Kernel(ABC):
    """The signature kernel on the paths x and y, each of (..., points, channels).

    Both are split into the same number of `groups`, and only paths of the same group meet.

    Attributes:
        given: x and y as arrays. If one object was given for both, they are one object.
        values: the same from `for_solver`.
        counts: their shapes, without points and channels.
        dtype: the precision of the results.
        tensor: the first tensor among the paths and settings, whose device the results take.
    """

    def __init__(self, x: Array, y: Array, settings: Iterable[object] = ()) -> None:
        self.given = [as_paths(x, "x")] * 2 if y is x else [as_paths(x, "x"), as_paths(y, "y")]
        first = _checked(self.given[X], "x")
        second = first if y is x else _checked(self.given[Y], "y")
        if first.shape[-1] != second.shape[-1]:
            raise DataError(f"x has {first.shape[-1]} channels but y has {second.shape[-1]}")
        self.values, self.counts = (
            (first, second),
            (tuple(first.shape)[:-2], tuple(second.shape)[:-2]),
        )
        self.dtype = "float32" if first.itemsize == second.itemsize == 4 else "float64"
        self.tensor: Array = next(filter(is_tensor, (*self.given, *settings)), None)

    @abstractmethod
    def matrix(self, groups: int, shape: tuple[int, ...]) -> Array:
        """The kernels of (groups, rows, columns), in `shape`. Equal sets give exact symmetry."""

    @abstractmethod
    def total(self, groups: int, *means: Mean) -> Array:
        """The sum of the means. No matrix is made."""


def grouped(paths: Array, groups: int) -> Array:
    """(groups, paths, points, channels)."""
    return paths.reshape(groups, -1, *paths.shape[-2:])


def equal(x: Array, y: Array) -> bool:
    return x is y or (x.shape == y.shape and bool((x == y).all()))


def _checked(paths: Array, name: str) -> Array:
    values = for_solver(paths)
    if values.ndim not in (3, 4):
        raise DataError(
            f"{name} must have shape (paths, points, channels), not {tuple(values.shape)}"
        )
    if values.shape[-2] > MOST_POINTS:
        raise DataError(f"{name} has {values.shape[-2]} points; thin it to {MOST_POINTS} or fewer")
    if not library(values).isfinite(values).all():
        raise DataError(f"{name} holds NaN or infinity; drop or fill those points")
    return values
