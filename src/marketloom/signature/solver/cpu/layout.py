"""How a block of pairs lies in the lanes and in the workspace.

A block fills the lanes with pairs of paths. When pairs are few or long, each takes several lanes:
its columns are cut into strips, and strip s runs s rows behind, so that it can take over each row
where its neighbour left off. The rows that this adds repeat a point, so their z is 0 and they
change nothing. Strip s of pair p has the lane s * pairs + p.

A point of y is a slot for each channel. A channel of x lists its points backwards, with one number
for each pair, so the vector that starts at a point holds the earlier points that later strips want.
"""

import math
import threading
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from marketloom.signature.solver.accuracy import MODES, REACHES, Verdict
from marketloom.signature.solver.cpu.lanes import SHARED_ROWS, SLOT_BYTES

OUTCOMES = 5  # the slots of `Layout.outcome`

_CACHED_BYTES = 2**20  # the second-level cache
_BATCH_BYTES = 2**17  # of the static kernel
_LARGE_BYTES = 2**22  # past this, a smaller grid beats any saving of work
_BAND_BYTES = 2**24  # of `kept`, for the highest order
_RETAINED_BYTES = 2**27
_WORTH_A_LAUNCH = 2**20  # cells
_WIDEST = max(MODES)

_thread = threading.local()


class Layout(NamedTuple):
    """Counts, then the first slot of each part of the workspace."""

    lanes: int
    pairs: int  # in a block
    stragglers: int  # how many of them may be left for a launch of a higher order
    rows: int  # of cells, before refinement
    columns: int
    stride: int  # between rows of the static kernel
    channels: int
    x_stride: int  # between channels of x
    refinement: int
    batch: int  # rows that go from points to error estimates while they are cached
    depth: int  # slots of `kept` for each column, so a band has depth // scheme.kept rows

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
    outcome: int  # the rise of u, its largest and smallest value, then those of 1 + sums of z
    reaches: int
    verdict: int
    weight: int
    counted: int  # 1 in every lane of a pair whose gradient counts
    slots: int


@lru_cache(maxsize=256)
def plan(
    pairs: int,
    x_points: int,
    y_points: int,
    channels: int,
    dtype: str,
    refinement: int,
    gradient: bool,
) -> Layout:
    """The layout that should solve `pairs` pairs soonest."""
    lanes = SLOT_BYTES // np.dtype(dtype).itemsize

    def shape(strips: int) -> tuple[int, int]:
        return max(x_points - 1, 1) + strips - 1, max(math.ceil((y_points - 1) / strips), 1)

    def cost(strips: int) -> tuple[float, float]:
        """The grid's size if that is too large, then the time, in units fitted to measurements."""
        rows, columns = shape(strips)
        size = rows * columns * refinement**2 * SLOT_BYTES * (4 if gradient else 1)
        row_cost = (columns * refinement**2 + 1) * (1 + channels / 24) + 1 + channels / 4 / strips
        work = math.ceil(pairs * strips / lanes) * rows * row_cost
        spills = (size > _CACHED_BYTES) + (columns * channels * SLOT_BYTES > _CACHED_BYTES)
        return max(size, _LARGE_BYTES), work * 1.27**spills

    strips = min((2**power for power in range(lanes.bit_length())), key=cost)
    block, (rows, columns) = lanes // strips, shape(strips)
    # A straggler is packed and filled twice, which costs more with many channels.
    many = pairs > block and pairs * x_points * y_points >= _WORTH_A_LAUNCH
    stragglers = int(block / (2 + channels / 8)) * many
    # Strides are odd, or a column would crowd into a few cache sets.
    stride, x_stride = (columns + 1) | 1, (math.ceil(rows / strips) + 2) | 1
    batch = SHARED_ROWS * (_BATCH_BYTES // (SHARED_ROWS * stride * SLOT_BYTES) + 1)
    fine_rows, fine_columns = rows * refinement, columns * refinement
    row_slots = fine_columns * _WIDEST**2
    band = max(_BAND_BYTES // (SLOT_BYTES * row_slots), math.isqrt(fine_rows // _WIDEST), 1)
    band = min(band, fine_rows)
    x, y = x_stride * channels, (columns + 1) * channels
    tops, sides = fine_columns * _WIDEST, (fine_rows + refinement) * (_WIDEST + 1)
    static, fine = (rows + 1) * stride, fine_rows * fine_columns
    if refinement == 1 and not gradient:
        static -= fine  # z overwrites the static kernel, which is not read again
    sizes = [x, y, x * gradient, y * gradient, static, rows * columns * (refinement > 1), fine]
    sizes += [tops, tops, sides, sides]
    sizes += [band * row_slots * gradient, math.ceil(fine_rows / band) * tops * gradient]
    sizes += [2, OUTCOMES, REACHES, len(Verdict._fields), 1, 1]
    counts = lanes, block, stragglers, rows, columns, stride, channels, x_stride, refinement
    return Layout(*counts, batch, band * _WIDEST**2, *accumulate(sizes, initial=0))


def workspace(layout: Layout) -> np.ndarray:
    """Aligned room for the slots. A thread keeps it: fresh pages cost as much as a solve."""
    size = layout.slots * SLOT_BYTES
    memory = getattr(_thread, "memory", None)
    if memory is None or len(memory) < size:
        memory = np.empty(size + SLOT_BYTES, np.uint8)
        memory = memory[-memory.ctypes.data % SLOT_BYTES :][:size]
        if size <= _RETAINED_BYTES:
            _thread.memory = memory
    return memory
