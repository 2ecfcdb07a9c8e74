"""Moving paths into the lanes, and their gradients out.

A window (first slot, rows, width, stride, row shift, column shift) is a part of the workspace.
Strip s of a pair sees its path moved by s times the shifts, with the first or last entry repeated
beyond the ends. Lanes left over repeat the block's last pair.
"""

import numpy as np

from marketloom.compiled import inner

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


@inner()
def repeats(picks: np.ndarray, start: int, count: int) -> bool:
    """Whether the `count` picks from `start` are all there, and equal the `count` before them."""
    if start < count or start + count > len(picks):
        return False
    different = 0
    for pick in range(start, start + count):
        different += picks[pick] != picks[pick - count]
    return different == 0
