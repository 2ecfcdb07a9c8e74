"""The kernel: for each block of pairs, the static kernel, the solve and the reverse pass."""

import math

import triton
import triton.language as tl

from marketloom.signature.gpu import grids, sweeps
from marketloom.signature.gpu.grids import GIVEN
from marketloom.signature.gpu.layout import WARP, Block, Layout

_INFINITY = tl.constexpr(math.inf)
# Triton would compile again as these became 1 or a multiple of 16. For `parts` that pays.
_COUNTS = ["count", "x_points", "y_points", "channels", "x_wanted", "y_wanted", *Layout._fields]


@triton.jit(do_not_specialize=_COUNTS)
def solve_pairs(
    work,
    x,
    y,
    picks,
    weights,
    results,
    x_gradient,
    y_gradient,
    tolerance: tl.float64,
    rounding: tl.float64,
    count,
    x_points,
    y_points,
    channels,
    x_wanted,
    y_wanted,
    parts,
    shift,
    rows,
    columns,
    slab,
    cells,
    edges,
    kept,
    size,
    KIND: tl.constexpr,
    CHOICE: tl.constexpr,
    MODES: tl.constexpr,
    KEPT: tl.constexpr,
    FORWARD: tl.constexpr,
    BACKWARD: tl.constexpr,
    FORESEE: tl.constexpr,
    JUDGE: tl.constexpr,
):
    """Solve the `count` pairs (x[picks[0]], y[picks[1]]) with one scheme.

    `results` takes the rows that `pairs` names, then the scheme that each pair needs. With a
    BACKWARD, the accepted pairs add their weighted gradients to those that are wanted.
    """
    thread, width = tl.arange(0, WARP), 1 << shift
    lane, seat = thread & (width - 1), thread >> shift
    own = work + tl.program_id(0).to(tl.int64) * size
    static = own + thread - lane
    at = Block(
        *(thread, lane, shift, width, x_points, y_points, parts, rows, columns, slab),
        *(static, static + cells, own + edges + seat, own + kept + thread),
    )
    zero, seats = tl.full([WARP], 0, tl.float64), WARP >> shift
    for first in range(tl.program_id(0) * seats, count, tl.num_programs(0) * seats):
        pair = tl.minimum(first + seat, count - 1)  # seats left over repeat the last pair
        x_start = tl.load(picks + pair) * x_points * channels
        y_start = tl.load(picks + count + pair) * y_points * channels
        grids.fill(at, x + x_start, y + y_start, channels, KIND)
        grids.difference(at)

        needed, reach, value, truncation, rounded = zero + CHOICE, zero, zero, zero, zero
        accepted = zero != 0
        if JUDGE is not None:
            reaches, low, high = sweeps.measure(at)
            needed, reach = zero + FORESEE(zero + tolerance, reaches), reaches[0]
        if tl.min(needed) == CHOICE:
            value, peak = sweeps.solve(at, FORWARD, MODES, BACKWARD is not None)
            accepted = (first + seat < count) & (tl.abs(value) < _INFINITY)
            if JUDGE is not None:
                enough, truncation, rounded, met = JUDGE(
                    zero + tolerance, zero + rounding, reaches, (value, peak, low, high)
                )
                needed = tl.maximum(needed, zero + enough)
                accepted &= met & (needed == CHOICE)
        table = (value, reach, truncation, rounded, accepted.to(tl.float64), needed)
        for row in tl.static_range(len(table)):
            tl.store(results + row * count + pair, table[row], (lane == 0) & (first + seat < count))

        if BACKWARD is not None and tl.max(accepted.to(tl.int32)) > 0:
            weight, xs, ys = tl.load(weights + pair), x + x_start, y + y_start
            of_x, of_y = x_gradient + x_start, y_gradient + y_start
            sweeps.differentiate(at, FORWARD, BACKWARD, MODES, KEPT)
            grids.undo_difference(at, of_x, weight, accepted, KIND)
            if KIND != GIVEN:
                if x_wanted:
                    grids.pull_back(at, xs, ys, channels, of_x, weight, accepted, KIND, True)
                if y_wanted:
                    grids.pull_back(at, ys, xs, channels, of_y, weight, accepted, KIND, False)
            tl.debug_barrier()
