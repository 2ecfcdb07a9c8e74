"""Stages that move paths into the lanes, and their gradients out."""

from typing import NamedTuple

from marketloom.compiled import inner
from marketloom.signature.solver.cpu.arithmetic import masked
from marketloom.signature.solver.cpu.lanes import (
    Pointer,
    advance,
    lane_sum,
    load,
    pointer,
    splat,
    store,
)
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.stages import Arrays, Picks, Stage

X, Y, STATIC = range(3)  # what can be moved

_CACHED_SLOTS = 128  # moved at a time, since every lane passes over them


class _Window(NamedTuple):
    """Where the rows and columns of an array lie in the workspace, counted in numbers.

    Strip s sees the array from row `first_row` + s `row_shift` and from column s `column_shift`,
    with the first or last entry repeated beyond the ends.
    """

    start: int
    to_gradient: int
    strips: int
    rows: int
    row_step: int
    first_row: int
    row_shift: int
    columns: int
    column_step: int
    column_shift: int


@inner()
def _window(at: Layout, what: int) -> _Window:
    lanes, strips, width = at.lanes, at.lanes // at.pairs, at.channels
    if what == X:
        points, to_gradient = at.rows + strips, (at.x_gradient - at.x) * lanes
        start, step = at.x * lanes + (points - 1) * at.pairs, at.x_stride * lanes
        return _Window(start, to_gradient, 1, points, -at.pairs, 1 - strips, 0, width, step, 0)
    points, shift = at.columns + 1, at.columns
    if what == Y:
        start, to_gradient = at.y * lanes, (at.y_gradient - at.y) * lanes
        return _Window(start, to_gradient, strips, points, width * lanes, 0, shift, width, lanes, 0)
    start, step = at.static * lanes, at.stride * lanes
    return _Window(start, 0, strips, at.rows + 1, step, 0, -1, points, lanes, shift)


def move(*, inward: bool) -> Stage:
    """The stage that copies `arrays[picks]` in or, as its adjoint, adds their gradients out.

    Moving in also clears the gradients. Lanes left over repeat the last pair, with no gradient.
    """

    def move(work: Pointer, at: Layout, what: int, arrays: Arrays, picks: Picks) -> None:
        window, (_, height, width), count = _window(at, what), arrays.shape, len(picks)
        origin = advance(work, window.start if inward else window.start + window.to_gradient)
        if inward:
            _begin(work, at, what)
        if what == X and count > 2 and equal(pointer(picks), advance(pointer(picks), 1), count - 1):
            # One path serves every pair, as is usual, so whole vectors can move.
            path = advance(pointer(arrays), pointer(picks)[0] * height * width)
            for column in range(width):
                for row in range(window.rows - 1, -1, -1):  # each spills only into later writes
                    entry = _clamp(window.first_row + row, height) * width + column
                    inside = advance(origin, row * window.row_step + column * window.column_step)
                    if inward:
                        store(inside, 0, splat(work, path[entry]))
                    else:
                        path[entry] += lane_sum(masked(load(work, at.ends), load(inside, 0)))
            return
        chunk, pairs = _CACHED_SLOTS // window.columns + 1, at.pairs if inward else count
        for start in range(0, window.rows, chunk):
            for strip in range(window.strips):
                first_row = window.first_row + strip * window.row_shift
                first = strip * window.column_shift
                for pair in range(pairs):
                    pick = pointer(picks)[_clamp(pair, count)]
                    array = advance(pointer(arrays), pick * height * width)
                    for row in range(start, _clamp(start + chunk, window.rows + 1)):
                        outside = advance(array, _clamp(first_row + row, height) * width)
                        inside = advance(origin, row * window.row_step + strip * at.pairs + pair)
                        for column in range(window.columns):
                            entry = first + column if first + column < width else width - 1
                            if inward:
                                inside[column * window.column_step] = outside[entry]
                            else:
                                outside[entry] += inside[column * window.column_step]

    return move


@inner()
def _begin(work: Pointer, at: Layout, what: int) -> None:
    start, stop = (at.y_gradient, at.static) if what == Y else (at.x_gradient, at.y_gradient)
    for slot in range(start, stop):
        store(work, slot, splat(work, 0))
    for lane in range(at.lanes):
        work[at.ends * at.lanes + lane] = lane < at.pairs
        work[(at.ends + 1) * at.lanes + lane] = lane >= at.lanes - at.pairs


@inner()
def equal(picks: Pointer, others: Pointer, count: int) -> bool:
    same = 0
    while same < count and picks[same] == others[same]:
        same += 1
    return same == count


@inner()
def _clamp(index: int, count: int) -> int:
    return 0 if index < 0 else index if index < count else count - 1
