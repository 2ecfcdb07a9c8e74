"""The compiled loop: for each block of pairs, the static kernel, the solve and the reverse pass."""

from typing import NamedTuple

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.signature.solver.accuracy import SCHEMES
from marketloom.signature.solver.cpu.lanes import Pointer, pointer
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.packing import STATIC, X, Y, equal
from marketloom.signature.solver.cpu.stages import Arrays, Picks, Table, Weights, run
from marketloom.signature.solver.pairs import Attempt
from marketloom.signature.solver.tiles import RUN

DONE = -1

_KEPT_SLOTS = tuple(scheme.kept for scheme in SCHEMES)


class Stages(NamedTuple):
    """The address of each stage, or 0 for one that this problem has no use for."""

    pack: int
    fill: int
    difference: int
    sums: int
    foresee: int
    judge: int
    undo_difference: int
    pull_back: int
    unpack: int
    forward: np.ndarray  # for each of SCHEMES; 0 until it is first needed
    reverse: np.ndarray


@entry(no_cfunc_wrapper=True)
def solve_pairs(
    memory: np.ndarray,
    at: Layout,
    stages: Stages,
    attempt: Attempt,
    x: Arrays,
    y: Arrays,
    x_picks: Picks,
    y_picks: Picks,
    weights: Weights,
    x_gradient: Arrays,
    y_gradient: Arrays,
    verdicts: Table,
    first_turn: int,
) -> tuple[int, int]:
    """Fill the (field, pair) `verdicts` for (x[x_picks], y[y_picks]).

    Given weights, the accepted pairs add their weighted gradients to those that are not empty.
    Returns the turn to resume from, with the scheme to compile first, or else DONE.
    """
    work, count, gradient = pointer(memory), len(x_picks), len(weights) > 0
    of_x, of_y = gradient and len(x_gradient) > 0, gradient and len(y_gradient) > 0
    in_x = X if stages.fill else STATIC
    runs = (count + RUN - 1) // RUN
    held = y_picks[:0]  # the paths of y that are in the lanes
    for turn in range(first_turn, runs * (RUN // at.pairs)):
        # The same part of each run comes in turn, so that its y stays in the lanes.
        start = turn % runs * RUN + turn // runs * at.pairs
        if start >= count:
            continue
        xs, ys = x_picks[start : start + at.pairs], y_picks[start : start + at.pairs]
        pairs = len(xs)
        if 0 < turn == first_turn:
            held = ys  # they waited in the lanes, with their gradient so far
        run(stages.pack, work, at, in_x, x, xs)
        if in_x == X and not (pairs == len(held) and equal(pointer(ys), pointer(held), pairs)):
            if of_y:
                run(stages.unpack, work, at, Y, y_gradient, held)
            run(stages.pack, work, at, Y, y, ys)
            held = ys

        choice, adaptive, tolerance, rounding = attempt
        _prepare(work, at, stages, adaptive)
        if adaptive:
            choice = run(stages.foresee, work, at, pairs, choice, tolerance, gradient)
        solved = -1
        while solved != choice and stages.forward[choice]:
            solved = choice
            run(stages.forward[choice], work, at, 0, at.rows * at.refinement)
            choice = run(
                stages.judge, work, at, pairs, choice, tolerance, gradient, rounding, adaptive,
                verdicts, start,
            )  # fmt: skip
        if solved != choice:
            return turn, choice

        if gradient:
            _differentiate(work, at, stages, choice)
            run(stages.undo_difference, work, at, weights[start : start + pairs])
        if of_x:
            if in_x == X:
                run(stages.pull_back, work, at, True)
            run(stages.unpack, work, at, in_x, x_gradient, xs)
        if of_y:
            run(stages.pull_back, work, at, False)
    if of_y:
        run(stages.unpack, work, at, Y, y_gradient, held)
    return DONE, DONE


@inner()
def _prepare(work: Pointer, at: Layout, stages: Stages, adaptive: bool) -> None:
    """Compute z and, if `adaptive`, its sums. Those run from the far end, so the batches do."""
    stop = last = at.rows  # of the cells, and of the points that are still to be filled
    for start in range((at.rows - 1) // at.batch * at.batch, -1, -at.batch):
        if stages.fill:
            run(stages.fill, work, at, start, last)
        run(stages.difference, work, at, start, stop)
        if adaptive:
            parts = at.refinement
            run(stages.sums, work, at, (at.rows - stop) * parts, (at.rows - start) * parts)
        stop, last = start, start - 1


@inner()
def _differentiate(work: Pointer, at: Layout, stages: Stages, choice: int) -> None:
    """Overwrite z with dk/dz. Only the last band was kept, so the others are solved again."""
    stop = rows = at.rows * at.refinement
    band = at.depth // _KEPT_SLOTS[choice]
    for start in range((rows - 1) // band * band, -1, -band):
        if stop < rows:
            run(stages.forward[choice], work, at, start, stop)
        run(stages.reverse[choice], work, at, rows - stop, rows - start)
        stop = start
