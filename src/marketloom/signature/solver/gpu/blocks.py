"""The kernel: for each block of pairs, the static kernel, the solve and the reverse pass."""

import triton
import triton.language as tl

from marketloom.signature.solver.accuracy import ACCEPTED, NEEDED
from marketloom.signature.solver.gpu import grids, sweeps
from marketloom.signature.solver.gpu.cells import foresee, judge, unjudged
from marketloom.signature.solver.gpu.layout import WARP, Block, Layout

_ACCEPTED, _NEEDED = tl.constexpr(ACCEPTED), tl.constexpr(NEEDED)
# Triton would compile again as these became 1 or a multiple of 16. For `parts` that pays.
_COUNTS = ["count", "x_points", "y_points", "channels", "x_wanted", "y_wanted", *Layout._fields]


@triton.jit(do_not_specialize=_COUNTS)
def solve_pairs(
    work,
    x,
    y,
    picks,
    weights,
    verdicts,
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
    TERM: tl.constexpr,
    FINISH: tl.constexpr,
    SLOPE: tl.constexpr,
    GAIN: tl.constexpr,
    CHOICE: tl.constexpr,
    MODES: tl.constexpr,
    KEPT: tl.constexpr,
    FORWARD: tl.constexpr,
    BACKWARD: tl.constexpr,
    ADAPTIVE: tl.constexpr,
):
    """Solve the `count` pairs (x[picks[0]], y[picks[1]]) with one scheme.

    `verdicts` takes a row for each field of `Verdict`. With a BACKWARD, the accepted pairs add
    their weighted gradients to those that are wanted.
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
        grids.fill(at, x + x_start, y + y_start, channels, TERM, FINISH)
        grids.difference(at)

        verdict, choice = (zero, zero, zero, zero, zero, zero), zero + CHOICE
        gradient = zero + 1 if BACKWARD is not None else zero
        if ADAPTIVE:
            reaches, low, high = sweeps.measure(at)
            needed = zero + foresee(zero + tolerance, gradient, reaches)
            verdict = (zero, zero, zero, zero, zero, needed)
        if tl.min(verdict[_NEEDED]) <= CHOICE:
            rise, peak = sweeps.solve(at, FORWARD, MODES, BACKWARD is not None)
            if ADAPTIVE:
                outcome = (rise, peak, low, high)
                found = judge(zero + tolerance, zero + rounding, gradient, choice, reaches, outcome)
            else:
                found = unjudged(rise)
            verdict = ()
            for field in tl.static_range(len(found)):
                verdict += (zero + found[field],)
        seated = first + seat < count
        for field in tl.static_range(len(verdict)):
            tl.store(verdicts + field * count + pair, verdict[field], seated & (lane == 0))

        accepted = seated & (verdict[_ACCEPTED] > 0)
        if BACKWARD is not None and tl.max(accepted.to(tl.int32)) > 0:
            weight, xs, ys = tl.load(weights + pair), x + x_start, y + y_start
            of_x, of_y = x_gradient + x_start, y_gradient + y_start
            sweeps.differentiate(at, FORWARD, BACKWARD, MODES, KEPT)
            grids.undo_difference(at, of_x, weight, accepted, GAIN)
            if SLOPE is not None:
                if x_wanted:
                    grids.pull_back(at, xs, ys, channels, of_x, weight, accepted, SLOPE, True)
                if y_wanted:
                    grids.pull_back(at, ys, xs, channels, of_y, weight, accepted, SLOPE, False)
            tl.debug_barrier()
