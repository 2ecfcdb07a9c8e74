"""Moving paths into the lanes, and their gradients out. Lanes left over repeat the last pair."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from marketloom.compiled import inner
from marketloom.signature.solver.cpu.lanes import (
    Pointer,
    advance,
    lane_sum,
    load,
    masked,
    pointer,
    splat,
    store,
)
from marketloom.signature.solver.cpu.layout import Layout


class Window(NamedTuple):
    """Where the rows and columns of an array lie in the workspace, counted in numbers.

    Strip s sees the array from row `first_row` + s `row_shift` and from column s `column_shift`,
    with the first or last entry repeated beyond the ends.
    """

    start: int
    to_gradient: int  # from the values to their gradient
    strips: int
    rows: int
    row_step: int
    first_row: int
    row_shift: int
    columns: int
    column_step: int
    column_shift: int


@lru_cache(maxsize=256)
def windows(at: Layout) -> tuple[Window, Window]:
    """Those of x and y. Without channels, x holds each pair's static kernel."""
    lanes, strips = at.lanes, at.lanes // at.pairs
    y = Window(
        *(at.y * lanes, (at.y_gradient - at.y) * lanes, strips),
        *(at.columns + 1, at.channels * lanes, 0, at.columns),
        *(at.channels, lanes, 0),
    )
    if not at.channels:
        rows, columns = (at.rows + 1, at.stride * lanes, 0, -1), (at.columns + 1, lanes, at.columns)
        return Window(at.static * lanes, 0, strips, *rows, *columns), y
    points = at.rows + strips
    x = Window(
        *(at.x * lanes + (points - 1) * at.pairs, (at.x_gradient - at.x) * lanes, 1),
        *(points, -at.pairs, 1 - strips, 0),
        *(at.channels, at.x_stride * lanes, 0),
    )
    return x, y


@inner()
def pack(work: Pointer, at: Layout, window: Window, arrays: np.ndarray, picks: np.ndarray) -> None:
    """Copy `arrays[picks]` into a window."""
    _, height, width = arrays.shape
    for lane in range(window.strips * at.pairs):
        strip, pair = lane // at.pairs, lane % at.pairs
        array = advance(pointer(arrays), picks[_clamp(pair, len(picks))] * height * width)
        first_row, first = window.first_row + strip * window.row_shift, strip * window.column_shift
        for row in range(window.rows):
            source = advance(array, _clamp(first_row + row, height) * width)
            target = advance(work, window.start + row * window.row_step + lane)
            for column in range(window.columns):
                target[column * window.column_step] = source[_clamp(first + column, width)]


@inner()
def unpack(
    work: Pointer, at: Layout, window: Window, gradients: np.ndarray, picks: np.ndarray
) -> None:
    """The adjoint of `pack`: add the window's gradient to `gradients[picks]`."""
    _, height, width = gradients.shape
    for strip in range(window.strips):
        first_row, first = window.first_row + strip * window.row_shift, strip * window.column_shift
        for pair in range(len(picks)):
            gradient = advance(pointer(gradients), picks[pair] * height * width)
            start = window.start + window.to_gradient + strip * at.pairs + pair
            for row in range(window.rows):
                source = advance(work, start + row * window.row_step)
                target = advance(gradient, _clamp(first_row + row, height) * width)
                for column in range(window.columns):
                    target[_clamp(first + column, width)] += source[column * window.column_step]


@inner()
def pack_one(work: Pointer, window: Window, x: np.ndarray, pick: int) -> None:
    """`pack` for one path of x that serves every pair, which is the usual case."""
    for row in range(window.rows - 1, -1, -1):  # a whole vector spills only into later writes
        point = _clamp(window.first_row + row, x.shape[1])
        source = advance(pointer(x), (pick * x.shape[1] + point) * window.columns)
        for channel in range(window.columns):
            place = window.start + row * window.row_step + channel * window.column_step
            store(advance(work, place), 0, splat(work, source[channel]))


@inner()
def unpack_one(work: Pointer, at: Layout, window: Window, gradient: np.ndarray, pick: int) -> None:
    """The adjoint of `pack_one`. Lanes left over must hold zeros."""
    start, counted = window.start + window.to_gradient, load(work, at.ends)
    for row in range(window.rows):
        point = _clamp(window.first_row + row, gradient.shape[1])
        target = advance(pointer(gradient), (pick * gradient.shape[1] + point) * window.columns)
        for channel in range(window.columns):
            place = start + row * window.row_step + channel * window.column_step
            target[channel] += lane_sum(masked(counted, load(advance(work, place), 0)))


@inner()
def _clamp(index: int, count: int) -> int:
    return 0 if index < 0 else index if index < count else count - 1


@inner()
def repeats(picks: np.ndarray, start: int, count: int, period: int) -> bool:
    """Whether the `count` picks from `start` are all there, and equal those a `period` before."""
    if start < period or start + count > len(picks):
        return False
    pick = start
    while pick < start + count and picks[pick] == picks[pick - period]:
        pick += 1
    return pick == start + count
