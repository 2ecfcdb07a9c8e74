"""The compiled loop: for each block of pairs, the static kernel, the solve and the reverse pass."""

from typing import NamedTuple

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.signature.solver.accuracy import ACCEPTED, NEEDED, SCHEMES
from marketloom.signature.solver.cpu import packing
from marketloom.signature.solver.cpu.lanes import Pointer, load, pointer, splat, store
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.packing import Window
from marketloom.signature.solver.cpu.stages import run
from marketloom.signature.solver.pairs import Attempt
from marketloom.signature.solver.tiles import RUN

DONE = -1

_EDGE_SLOTS = tuple(scheme.modes for scheme in SCHEMES)
_KEPT_SLOTS = tuple(scheme.kept for scheme in SCHEMES)


class Stages(NamedTuple):
    """The address of each stage, or 0 for one that this problem has no use for."""

    fill: int
    difference: int
    sums: int
    foresee: int
    judge: int
    undo_difference: int
    pull_back: int
    forward: np.ndarray  # for each of SCHEMES; 0 until it is first needed
    reverse: np.ndarray


@entry()
def solve_pairs(
    memory: np.ndarray,
    at: Layout,
    windows: tuple[Window, Window],
    stages: Stages,
    attempt: Attempt,
    paths: tuple[np.ndarray, np.ndarray],
    picks: tuple[np.ndarray, np.ndarray],
    weights: np.ndarray,
    gradients: tuple[np.ndarray, np.ndarray],
    verdicts: np.ndarray,
    first_turn: int,
) -> tuple[int, int]:
    """Fill the (field, pair) `verdicts` for (x[x_picks], y[y_picks]).

    Given weights, the accepted pairs add theirs to the `gradients` that are not empty.
    Returns the turn to resume from, with the scheme to compile first, or else DONE.
    """
    (x, y), (x_picks, y_picks), (x_gradient, y_gradient) = paths, picks, gradients
    work, count, gradient = pointer(memory), len(x_picks), len(weights) > 0
    for lane in range(at.lanes):
        work[at.ends * at.lanes + lane] = lane < at.pairs
        work[(at.ends + 1) * at.lanes + lane] = lane >= at.lanes - at.pairs

    runs = (count + RUN - 1) // RUN
    for turn in range(first_turn, runs * (RUN // at.pairs)):
        # The same part of each run comes in turn, so that its y stays in the lanes.
        start = turn % runs * RUN + turn // runs * at.pairs
        if start >= count:
            continue
        xs, ys = x_picks[start : start + at.pairs], y_picks[start : start + at.pairs]
        one_x = stages.fill != 0 and len(xs) > 2 and packing.repeats(xs, 1, len(xs) - 1, 1)
        if one_x:
            packing.pack_one(work, windows[0], x, xs[0])
        else:
            packing.pack(work, at, windows[0], x, xs)
        if stages.fill:
            if not packing.repeats(y_picks, start, at.pairs, RUN):
                packing.pack(work, at, windows[1], y, ys)
                if len(y_gradient):
                    _clear(work, at.y_gradient, at.static)
            run(stages.fill, work, at)
        run(stages.difference, work, at)

        choice, solved = _solve(work, at, stages, attempt, gradient, len(xs))
        if not solved:
            return turn, choice
        for field in range(len(verdicts)):
            for pair in range(len(xs)):
                verdicts[field, start + pair] = work[(at.verdict + field) * at.lanes + pair]
        if not gradient:
            continue

        for lane in range(at.lanes):
            pair = lane % at.pairs
            counted = pair < len(xs) and verdicts[ACCEPTED, start + pair] != 0
            work[at.accepted * at.lanes + lane] = counted
            work[at.weight * at.lanes + lane] = weights[start + pair] if counted else 0.0
        _differentiate(work, at, stages, choice)
        run(stages.undo_difference, work, at)
        if len(x_gradient):
            if stages.pull_back:
                _clear(work, at.x_gradient, at.y_gradient)
                run(stages.pull_back, work, at, True)
            if one_x:
                packing.unpack_one(work, at, windows[0], x_gradient, xs[0])
            else:
                packing.unpack(work, at, windows[0], x_gradient, xs)
        if len(y_gradient):
            run(stages.pull_back, work, at, False)
            if not packing.repeats(y_picks, start + RUN, at.pairs, RUN):
                packing.unpack(work, at, windows[1], y_gradient, ys)
    return DONE, DONE


@inner()
def _solve(
    work: Pointer, at: Layout, stages: Stages, attempt: Attempt, gradient: bool, pairs: int
) -> tuple[int, bool]:
    """Choose the lowest order that suits all but the stragglers, and solve if it is compiled."""
    choice, adaptive, tolerance, rounding = attempt
    rows, solved = at.rows * at.refinement, False
    if adaptive:
        run(stages.sums, work, at, 0, rows)
        run(stages.foresee, work, at, tolerance, gradient)
    while True:
        above = 0
        for pair in range(pairs * adaptive):
            above += work[(at.verdict + NEEDED) * at.lanes + pair] > choice
        if above * at.pairs > at.stragglers * pairs:
            choice, solved = choice + 1, False
        elif solved or not stages.forward[choice]:
            return choice, solved
        else:
            band, tops = _band(at, choice) if gradient else (rows, 0)
            for start in range(0, rows, band):
                _copy(work, at.tops, at.checkpoints + start // band * tops, tops)
                stop = start + band if start + band < rows else rows
                run(stages.forward[choice], work, at, start, stop)
            run(stages.judge, work, at, tolerance, rounding, gradient, choice, adaptive)
            solved = True


@inner()
def _differentiate(work: Pointer, at: Layout, stages: Stages, choice: int) -> None:
    """Overwrite z with dk/dz. Only the last band was kept, so the others are solved again."""
    stop = rows = at.rows * at.refinement
    band, tops = _band(at, choice)
    for start in range((rows - 1) // band * band, -1, -band):
        if stop < rows:
            _copy(work, at.checkpoints + start // band * tops, at.tops, tops)
            run(stages.forward[choice], work, at, start, stop)
        run(stages.reverse[choice], work, at, rows - stop, rows - start)
        stop = start


@inner()
def _band(at: Layout, choice: int) -> tuple[int, int]:
    """The rows that can be kept at once, and the slots of a checkpoint."""
    columns = at.columns * at.refinement
    return at.band_slots // (columns * _KEPT_SLOTS[choice]), columns * _EDGE_SLOTS[choice]


@inner()
def _copy(work: Pointer, source: int, target: int, count: int) -> None:
    for offset in range(count):
        store(work, target + offset, load(work, source + offset))


@inner()
def _clear(work: Pointer, start: int, stop: int) -> None:
    for slot in range(start, stop):
        store(work, slot, splat(work, 0))
