"""Moving paths into the lanes, and their gradients out. Lanes left over repeat the last pair.

A window (first slot, rows, width, stride, row shift, column shift) is a part of the workspace.
Strip s of a pair sees its path moved by s times the shifts, with the first or last entry repeated
beyond the ends.
"""

from typing import Any

import numpy as np

from marketloom.compiled import inner
from marketloom.signature.cpu.lanes import ZERO, load, splat, store, vectorised
from marketloom.signature.cpu.layout import Layout
from marketloom.signature.tiles import RUN

Window = tuple[int, int, int, int, int, int]


@inner()
def pack(
    work: np.ndarray, window: Window, strips: int, paths: np.ndarray, picks: np.ndarray
) -> None:
    first, rows, width, stride, row_shift, column_shift = window
    last_row, last_column = paths.shape[1] - 1, paths.shape[2] - 1
    for lane in range(work.shape[1]):
        path, strip = picks[min(lane // strips, len(picks) - 1)], lane % strips
        for row in range(rows):
            point = min(max(row + strip * row_shift, 0), last_row)
            for column in range(width):
                source = np.uintp(min(column + strip * column_shift, last_column))
                work[np.uintp(first + row * stride + column), lane] = paths[path, point, source]


@inner()
def unpack(
    work: np.ndarray, window: Window, strips: int, gradient: np.ndarray, picks: np.ndarray
) -> None:
    """The adjoint of `pack`: add the window to `gradient`."""
    first, rows, width, stride, row_shift, column_shift = window
    last_row, last_column = gradient.shape[1] - 1, gradient.shape[2] - 1
    for lane in range(len(picks) * strips):
        path, strip = picks[lane // strips], lane % strips
        for row in range(rows):
            point = min(max(row + strip * row_shift, 0), last_row)
            for column in range(width):
                target = np.uintp(min(column + strip * column_shift, last_column))
                gradient[path, point, target] += work[np.uintp(first + row * stride + column), lane]


_delayed = vectorised(lambda is_first, row, above: is_first.above(0, row, above.roll(1)))
_advanced = vectorised(lambda is_last, row, above: above + is_last.above(0, 0, row.roll(-1)))


@vectorised
def _total(counted: Any, vector: Any) -> Any:
    vector, places = counted.above(0, vector, 0), vector.lanes
    while places := places // 2:
        vector += vector.roll(places)
    return vector


@inner()
def pack_rows(work: np.ndarray, at: Layout, x: np.ndarray, picks: np.ndarray) -> None:
    """`pack` for x, which is new in every block: shifts and broadcasts replace most copies."""
    width, strips, one_path = at.channels, at.strips, _all_equal(picks)
    for row in range(at.rows + 1):
        first, point = at.x + row * width, min(row, x.shape[1] - 1)
        if one_path:
            for channel in range(width):
                store(work, first + channel, splat(work, x[picks[0], point, channel]))
        else:
            for pair in range(work.shape[1] // strips):
                path = picks[min(pair, len(picks) - 1)]
                for channel in range(width):
                    work[np.uintp(first + channel), pair * strips] = x[path, point, channel]
        # A later strip takes what its neighbour had a row before. The first row spreads itself.
        for _ in range(min(strips - 1, 1) if row or one_path else strips - 1):
            for slot in range(first, first + width):
                above = load(work, slot - width * (row > 0))
                store(work, slot, _delayed(load(work, at.ends), load(work, slot), above))


@inner()
def unpack_rows(work: np.ndarray, at: Layout, gradient: np.ndarray, picks: np.ndarray) -> None:
    """The adjoint of `pack_rows`, from `x_gradient`. Lanes left over must hold zeros."""
    width, strips, one_path = at.channels, at.strips, _all_equal(picks)
    for row in range(at.rows, 0, -1):
        first, point = at.x_gradient + row * width, min(row, gradient.shape[1] - 1)
        for slot in range(first, first + width):
            if strips > 1:
                above = load(work, slot - width)
                store(
                    work, slot - width, _advanced(load(work, at.ends + 1), load(work, slot), above)
                )
            if one_path and len(picks) > 1:
                store(work, slot, _total(load(work, at.ends), load(work, slot)))
        for pair in range(1 if one_path else len(picks)):
            path = picks[pair]
            for channel in range(width):
                gradient[path, point, channel] += work[np.uintp(first + channel), pair * strips]
    unpack(work, (at.x_gradient, ZERO + 1, width, width, ZERO, ZERO), strips, gradient, picks)


@inner()
def _all_equal(picks: np.ndarray) -> bool:
    different = 0
    for pick in picks:
        different += pick != picks[0]
    return different == 0


@inner()
def repeats(picks: np.ndarray, start: int, count: int) -> bool:
    """Whether the `count` picks from `start` are all there, and equal those a run before."""
    if start < RUN or start + count > len(picks):
        return False
    different = 0
    for pick in range(start, start + count):
        different += picks[pick] != picks[pick - RUN]
    return different == 0
