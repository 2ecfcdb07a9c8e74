"""How a block of pairs lies in the lanes and in the workspace.

A block fills the lanes with pairs of paths. When pairs are few or long, each takes several lanes:
its columns are cut into strips, and strip s runs s rows behind, so that it can take over each row
where its neighbour left off. The rows that this adds repeat a point, so their z is 0 and they
change nothing.
"""

import math
import threading
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from marketloom.signature.accuracy import MODES
from marketloom.signature.cpu.lanes import SLOT_BYTES

_CACHED_BYTES = 2**19  # a grid of this size stays in the second-level cache, with its companions
_LARGE_BYTES = 2**22
_BAND_BYTES = 2**24
_RETAINED_BYTES = 2**27
_WIDEST = max(MODES)

_thread = threading.local()


class Layout(NamedTuple):
    """Counts, then the first slot of each part of the workspace."""

    strips: int
    rows: int  # of cells, before refinement
    columns: int
    stride: int  # between rows of the static kernel
    channels: int
    refinement: int
    band_slots: int

    x: int
    y: int
    x_gradient: int
    y_gradient: int
    static: int
    coarse: int  # z, and later dk/dz
    fine: int  # the same after refinement
    tops: int  # the edges between one row and the next
    reverse_tops: int
    sides: int  # the corner and edge with which each row ends
    reverse_sides: int
    kept: int  # what a band of rows leaves for the reverse sweep
    checkpoints: int  # the tops with which each band starts
    ends: int  # 1 in each pair's first lane, then 1 in its last
    extremes: int  # the largest and smallest u, then the same for sums of z
    reaches: int  # the longest reach and its moments, for columns and then for rows
    rise: int  # of u along the last edge
    weight: int
    accepted: int
    slots: int


@lru_cache(maxsize=256)
def plan(
    pairs: int,
    x_points: int,
    y_points: int,
    channels: int,
    itemsize: int,
    refinement: int,
    gradient: bool,
) -> Layout:
    """The layout that should solve `pairs` pairs soonest."""
    lanes = SLOT_BYTES // itemsize

    def shape(strips: int) -> tuple[int, int]:
        return max(x_points - 1, 1) + strips - 1, max(math.ceil((y_points - 1) / strips), 1)

    def cost(strips: int) -> tuple[float, float]:
        rows, columns = shape(strips)
        size = rows * columns * refinement**2 * SLOT_BYTES * (4 if gradient else 1)
        row_cost = (columns * refinement**2 + 1) * (1 + channels / 24) + 1 + channels / 4
        work = math.ceil(pairs * strips / lanes) * rows * row_cost
        spills = (size > _CACHED_BYTES) + (columns * channels * SLOT_BYTES > _CACHED_BYTES)
        return max(size, _LARGE_BYTES), work * 1.27**spills

    strips = min((2**power for power in range(lanes.bit_length())), key=cost)
    rows, columns = shape(strips)
    stride = (columns + 1) | 1  # odd, or a column would crowd into a few cache sets
    fine_rows, fine_columns = rows * refinement, columns * refinement
    row_slots = fine_columns * _WIDEST**2
    band = max(_BAND_BYTES // (SLOT_BYTES * row_slots), math.isqrt(fine_rows // _WIDEST), 1)
    band = min(band, fine_rows)
    x, y = (rows + 1) * channels, (columns + 1) * channels
    tops, sides = fine_columns * _WIDEST, (fine_rows + refinement) * (_WIDEST + 1)
    static, fine = (rows + 1) * stride, fine_rows * fine_columns
    if refinement == 1 and not gradient:
        static, fine = 0, static  # z overwrites the static kernel, which is not read again
    sizes = [x, y, x, y, static, rows * columns * (refinement > 1), fine, tops, tops, sides, sides]
    sizes += [band * row_slots * gradient, math.ceil(fine_rows / band) * tops * gradient]
    sizes += [2, 4, 2 * (1 + len(MODES)), 1, 1, 1]
    counts = strips, rows, columns, stride, channels, refinement, band * row_slots
    return Layout(*counts, *accumulate(sizes, initial=0))


def workspace(layout: Layout, dtype: type) -> np.ndarray:
    """(slots, lanes), aligned. A thread keeps its memory: fresh pages cost as much as a solve."""
    size = layout.slots * SLOT_BYTES
    memory = getattr(_thread, "memory", None)
    if memory is None or len(memory) < size:
        memory = np.empty(size + SLOT_BYTES, np.uint8)
        memory = memory[-memory.ctypes.data % SLOT_BYTES :]
        if size <= _RETAINED_BYTES:
            _thread.memory = memory
    return memory[:size].view(dtype).reshape(layout.slots, -1)
