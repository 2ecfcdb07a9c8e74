"""How a block of pairs lies in a warp and in its workspace.

A block is one warp, and each of its pairs takes `width` threads: its lanes. A grid is crossed in
strips of that many columns, one to a lane. Lane l runs l rows behind, so that it can take over each
row where its neighbour left off. Grids are stored in the order of those steps, so that the warp
reads and writes whole lines of memory.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import triton
import triton.language as tl

from marketloom.signature.solver.accuracy import SUMS
from marketloom.signature.solver.schemes import Scheme

WARP = tl.constexpr(32)

_WORKSPACE_BYTES = 2**30
_BUSY_THREADS = 2**16  # about 16 warps on each multiprocessor of an H100
_NARROWEST = 8  # lanes that fill one 32-byte sector of memory


class Layout(NamedTuple):
    """Counts, then where each part of a warp's workspace starts. The static kernel comes first."""

    shift: int  # log2 of the width
    rows: int  # of cells, after refinement
    columns: int
    slab: int  # the size of the edges between one strip and the next
    cells: int
    edges: int
    kept: int
    size: int


class Block(NamedTuple):
    """What each thread knows. Its pointers are those of its own pair."""

    thread: Any
    lane: Any
    shift: Any
    width: Any
    x_points: Any
    y_points: Any
    parts: Any
    rows: Any
    columns: Any
    slab: Any
    static: Any  # the static kernel, and later the derivative of k by it
    cells: Any  # z, and later dk/dz
    edges: Any  # with gradients a slab for each strip, from which it can be solved again
    kept: Any  # what one strip leaves for the reverse sweep


def plan(
    pairs: int, points: tuple[int, int], parts: int, itemsize: int, scheme: Scheme, gradient: bool
) -> tuple[Layout, int]:
    """The layout and the number of warps. Narrow strips idle least, if pairs are many."""
    rows, columns = (max(count - 1, 1) * parts for count in points)
    room, warp = _WORKSPACE_BYTES // itemsize, WARP.value
    at_once = min(pairs, max(room // (3 * rows * columns), 1))
    width = max(_BUSY_THREADS // at_once, min(_NARROWEST, rows + 1))
    width = triton.next_power_of_2(min(width, columns + 1, warp))
    strips, steps = triton.cdiv(columns, width), rows + width - 1
    slab = rows * (max(scheme.modes, SUMS.modes) + 1) * (warp // width)
    sizes = (
        triton.cdiv(points[1], width) * (points[0] + width - 1) * warp,
        strips * steps * warp,
        triton.cdiv(slab * (1 + strips * gradient), warp) * warp,
        steps * scheme.kept * warp * gradient,
    )
    at = Layout(width.bit_length() - 1, rows, columns, slab, *accumulate(sizes))
    return at, min(triton.cdiv(pairs * width, warp), max(room // at.size, 1))


@triton.jit
def place(at, rows, row, column):
    """Where an entry lies in a grid of `rows`. The entry below it lies WARP further on."""
    lane = column & (at.width - 1)
    return ((column >> at.shift) * (rows + at.width - 1) + row + lane) * WARP + lane


@triton.jit
def filled(at, value, COUNT: tl.constexpr):
    """A tuple of COUNT numbers for each thread."""
    return (tl.full([WARP], value, at.cells.dtype.element_ty),) * COUNT


@triton.jit
def total(at, values):
    """The sum over a pair's lanes, in each of them."""
    for level in range(at.shift):
        values += tl.gather(values, at.thread ^ (1 << level), 0)
    return values


@triton.jit
def largest(at, values):
    """The maximum over a pair's lanes, in each of them."""
    for level in range(at.shift):
        values = tl.maximum(values, tl.gather(values, at.thread ^ (1 << level), 0))
    return values
