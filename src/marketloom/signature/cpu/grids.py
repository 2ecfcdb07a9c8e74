"""From points to the static kernel to z, and back again for gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from marketloom.compiled import inner
from marketloom.signature.cpu.lanes import add, load, multiply, splat, store, subtract, vectorised
from marketloom.signature.cpu.layout import Layout

_CHUNK = 24  # terms of a sum at a time, so that four rows of them stay in the first-level cache


@inner(inline="always")
def _four(first: int, count: int) -> tuple[int, int, int, int]:
    """Four rows share each load. Past the end the last row repeats, with the same result."""
    return first, min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)


@inner(forceinline=True)
def _load_four(work: np.ndarray, slot: int, step: int, a: int, b: int, c: int, d: int) -> Any:
    return (
        load(work, slot + a * step),
        load(work, slot + b * step),
        load(work, slot + c * step),
        load(work, slot + d * step),
    )


def _static(name: str, term: Callable[..., Any], finish: Callable[..., Any]) -> Callable[..., None]:
    """Compile static[i, j] = finish(the sum over channels of term(x[i], y[j]))."""
    gather = vectorised(lambda y, xs, sums: [s + term(x, y) for x, s in zip(xs, sums, strict=True)])
    finished = vectorised(lambda a, b, c, d: [finish(total) for total in (a, b, c, d)])

    def fill(work: np.ndarray, at: Layout) -> None:
        width, zero = at.channels, splat(work, 0)
        zeros = zero, zero, zero, zero
        for first in range(0, at.rows + 1, 4):
            a, b, c, d = _four(first, at.rows + 1)
            for start in range(0, width, _CHUNK):
                stop = min(start + _CHUNK, width)
                for column in range(at.columns + 1):
                    line = at.static + column
                    sums = _load_four(work, line, at.stride, a, b, c, d) if start else zeros
                    for channel in range(start, stop):
                        xs = _load_four(work, at.x + channel, width, a, b, c, d)
                        sums = gather(load(work, at.y + column * width + channel), xs, sums)
                    if stop == width:
                        sums = finished(sums[0], sums[1], sums[2], sums[3])
                    store(work, line + a * at.stride, sums[0])
                    store(work, line + b * at.stride, sums[1])
                    store(work, line + c * at.stride, sums[2])
                    store(work, line + d * at.stride, sums[3])

    fill.__qualname__ = name
    return inner()(fill)


def _pull_back(name: str, slope: Callable[..., Any]) -> Callable[..., None]:
    """Compile gradient[i] += the sum over j of static[i, j] * slope(own[i], other[j]).

    Each path is described by (its first slot, its points, their step through `static`).
    """

    @vectorised
    def gather(other: Any, owns: Any, weights: Any, sums: Any) -> Any:
        terms = zip(owns, weights, sums, strict=True)
        return [total + weight * slope(own, other) for own, weight, total in terms]

    def pull(work: np.ndarray, at: Layout, gradient: int, path: Any, other_path: Any) -> None:
        (own, points, step), (other, other_points, other_step) = path, other_path
        width, zero = at.channels, splat(work, 0)
        zeros = zero, zero, zero, zero
        for first in range(0, points, 4):
            rows = a, b, c, d = _four(first, points)
            for start in range(0, other_points, 2 * _CHUNK):
                for channel in range(width):
                    owns, sums = _load_four(work, own + channel, width, a, b, c, d), zeros
                    for point in range(start, min(start + 2 * _CHUNK, other_points)):
                        weights = _load_four(work, at.static + point * other_step, step, a, b, c, d)
                        theirs = load(work, other + point * width + channel)
                        sums = gather(theirs, owns, weights, sums)
                    for row in range(min(4, points - first)):
                        slot = gradient + rows[row] * width + channel
                        store(work, slot, add(load(work, slot), sums[row]))

    pull.__qualname__ = name
    return inner()(pull)


fill_linear = _static("fill_linear", lambda x, y: x * y, lambda total: total)
fill_gaussian = _static(
    "fill_gaussian", lambda x, y: (x - y) * (x - y), lambda total: total.decay()
)
_pull_linear = _pull_back("pull_linear", lambda own, other: other)
_pull_gaussian = _pull_back("pull_gaussian", lambda own, other: other - own)

_only = vectorised(lambda accepted, value: accepted.above(0, value, 0))


@inner()
def pull_back(
    work: np.ndarray, at: Layout, gaussian: bool, gradient: int, path: Any, other_path: Any
) -> None:
    if gaussian:
        _pull_gaussian(work, at, gradient, path, other_path)
    else:
        _pull_linear(work, at, gradient, path, other_path)


@inner()
def difference(work: np.ndarray, at: Layout) -> None:
    """z: the mixed second difference of the static kernel, shared among a cell's refinements."""
    for row in range(at.rows):
        above, below = at.static + row * at.stride, at.static + (row + 1) * at.stride
        left = subtract(load(work, below), load(work, above))
        for column in range(at.columns):
            right = subtract(load(work, below + column + 1), load(work, above + column + 1))
            store(work, at.coarse + row * at.columns + column, subtract(right, left))
            left = right
    parts = at.refinement
    if parts > 1:
        share = splat(work, 1 / (parts * parts))
        for row in range(at.rows * parts):
            for column in range(at.columns):
                z = multiply(load(work, at.coarse + row // parts * at.columns + column), share)
                for part in range(parts):
                    store(work, at.fine + (row * at.columns + column) * parts + part, z)


@inner()
def undo_difference(work: np.ndarray, at: Layout, gaussian: bool) -> None:
    """Overwrite the static kernel with the weighted derivative of k by it.

    For exp(-|a - b|^2) the factor 2 exp(-|a - b|^2) of its own derivative is included.
    """
    parts, zero = at.refinement, splat(work, 0)
    if parts > 1:
        for cell in range(at.rows * at.columns):
            row, column = divmod(cell, at.columns)
            total = zero
            for fine_row in range(row * parts, (row + 1) * parts):
                first = at.fine + (fine_row * at.columns + column) * parts
                for part in range(parts):
                    total = add(total, load(work, first + part))
            store(work, at.coarse + cell, multiply(total, splat(work, 1 / (parts * parts))))
    weight = multiply(load(work, at.weight), splat(work, 1 + gaussian))
    accepted = load(work, at.accepted)
    for row in range(at.rows + 1):
        left = zero
        for column in range(at.columns + 1):
            cell, slot = at.coarse + row * at.columns + column, at.static + row * at.stride + column
            below = load(work, cell) if row < at.rows and column < at.columns else zero
            above = load(work, cell - at.columns) if row > 0 and column < at.columns else zero
            right = subtract(below, above)
            slope = multiply(subtract(right, left), weight)
            if gaussian:
                slope = multiply(slope, load(work, slot))
            store(work, slot, _only(accepted, slope))
            left = right
