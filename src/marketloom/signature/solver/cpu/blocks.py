"""The compiled loop: for each block of pairs, the static kernel, the solve and the reverse pass."""

from typing import NamedTuple

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.signature.solver.accuracy import ACCEPTED, NEEDED, SCHEMES
from marketloom.signature.solver.cpu.lanes import Pointer, pointer, splat, store
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.packing import STATIC, X, Y, equal
from marketloom.signature.solver.cpu.stages import Arrays, Picks, run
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
    weights: np.ndarray,
    x_gradient: Arrays,
    y_gradient: Arrays,
    verdicts: np.ndarray,
    first_turn: int,
) -> tuple[int, int]:
    """Fill the (field, pair) `verdicts` for (x[x_picks], y[y_picks]).

    Given weights, the accepted pairs add their weighted gradients to those that are not empty.
    Returns the turn to resume from, with the scheme to compile first, or else DONE.
    """
    work, count, gradient = pointer(memory), len(x_picks), len(weights) > 0
    of_x, of_y = gradient and len(x_gradient) > 0, gradient and len(y_gradient) > 0
    in_x = X if stages.fill else STATIC
    for lane in range(at.lanes):
        work[at.ends * at.lanes + lane] = lane < at.pairs
        work[(at.ends + 1) * at.lanes + lane] = lane >= at.lanes - at.pairs

    runs, stopped = (count + RUN - 1) // RUN, (DONE, DONE)
    held = y_picks[:0]  # the paths of y that are in the lanes
    for turn in range(first_turn, runs * (RUN // at.pairs)):
        # The same part of each run comes in turn, so that its y stays in the lanes.
        start = turn % runs * RUN + turn // runs * at.pairs
        if start >= count:
            continue
        xs, ys = x_picks[start : start + at.pairs], y_picks[start : start + at.pairs]
        pairs = len(xs)
        run(stages.pack, work, at, in_x, x, xs)
        if in_x == X and not (pairs == len(held) and equal(pointer(ys), pointer(held), pairs)):
            if of_y:
                run(stages.unpack, work, at, Y, y_gradient, held)
                _clear(work, at.y_gradient, at.static)
            run(stages.pack, work, at, Y, y, ys)
            held = ys

        choice, solved = _solve(work, at, stages, attempt, gradient, pairs)
        if not solved:
            stopped = turn, choice
            break
        for field in range(len(verdicts)):
            for pair in range(pairs):
                verdicts[field, start + pair] = work[(at.verdict + field) * at.lanes + pair]
        if not gradient:
            continue

        for lane in range(at.lanes):
            pair = lane % at.pairs
            counted = pair < pairs and work[(at.verdict + ACCEPTED) * at.lanes + pair] != 0
            work[at.accepted * at.lanes + lane] = counted
            work[at.weight * at.lanes + lane] = weights[start + pair] if counted else 0.0
        _differentiate(work, at, stages, choice)
        if of_x and in_x == X:
            _clear(work, at.x_gradient, at.y_gradient)
            run(stages.pull_back, work, at, True)
        if of_x:
            run(stages.unpack, work, at, in_x, x_gradient, xs)
        if of_y:
            run(stages.pull_back, work, at, False)
    if of_y:
        run(stages.unpack, work, at, Y, y_gradient, held)
    return stopped


@inner()
def _solve(
    work: Pointer, at: Layout, stages: Stages, attempt: Attempt, gradient: bool, pairs: int
) -> tuple[int, bool]:
    """Choose the lowest order that suits all but the stragglers, and solve if it is compiled."""
    (choice, adaptive, tolerance, rounding), lag = attempt, at.refinement
    stop, last = at.rows, at.rows  # of the cells, and of the points that are still to be filled
    for start in range((at.rows - 1) // at.batch * at.batch, -1, -at.batch):  # as the sums run
        if stages.fill:
            run(stages.fill, work, at, start, last)
        run(stages.difference, work, at, start, stop)
        if adaptive:
            run(stages.sums, work, at, (at.rows - stop) * lag, (at.rows - start) * lag)
        stop, last = start, start - 1
    if adaptive:
        run(stages.foresee, work, at, tolerance, gradient)
    solved = False
    while True:
        above = 0
        for pair in range(pairs if adaptive else 0):
            above += work[(at.verdict + NEEDED) * at.lanes + pair] > choice
        if above * at.pairs > at.stragglers * pairs:
            choice, solved = choice + 1, False
        elif solved or not stages.forward[choice]:
            return choice, solved
        else:
            run(stages.forward[choice], work, at, 0, at.rows * lag)
            run(stages.judge, work, at, tolerance, rounding, gradient, choice, adaptive)
            solved = True


@inner()
def _differentiate(work: Pointer, at: Layout, stages: Stages, choice: int) -> None:
    """Overwrite z with dk/dz, and the static kernel with what `pull_back` needs."""
    stop = rows = at.rows * at.refinement
    band = at.depth // _KEPT_SLOTS[choice]
    for start in range((rows - 1) // band * band, -1, -band):
        if stop < rows:  # only the last band was kept
            run(stages.forward[choice], work, at, start, stop)
        run(stages.reverse[choice], work, at, rows - stop, rows - start)
        stop = start
    run(stages.undo_difference, work, at)


@inner()
def _clear(work: Pointer, start: int, stop: int) -> None:
    for slot in range(start, stop):
        store(work, slot, splat(work, 0))
