"""The compiled loop: for each block of pairs, the static kernel, the solve and the reverse pass."""

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.signature.accuracy import (
    MODES,
    USUAL_AMPLIFICATION,
    allowance,
    amplification,
    meets,
    truncation_error,
)
from marketloom.signature.cpu import grids, packing, sweeps
from marketloom.signature.cpu.lanes import ZERO
from marketloom.signature.cpu.layout import Layout
from marketloom.signature.pairs import (
    ACCEPTED,
    ADAPTIVE,
    GAUSSIAN,
    GIVEN,
    HIGHEST,
    REACH,
    ROUNDING,
    TRUNCATION,
    VALUE,
    Limits,
)
from marketloom.signature.tiles import RUN


@inner()
def _choose(
    work: np.ndarray, at: Layout, lane: int, choice: int, allowed: float, gradient: bool
) -> tuple[int, float, float]:
    """The first scheme from `choice` that errs by at most `allowed`, its error, and the reach."""
    of_rows = at.reaches + 1 + len(MODES)
    reach = float(work[of_rows, lane])
    for strip in range(lane, lane + at.strips):
        reach = max(reach, work[at.reaches, strip])
    while True:
        moment = float(work[of_rows + 1 + choice, lane])
        for strip in range(lane, lane + at.strips):
            moment += work[at.reaches + 1 + choice, strip]
        error = truncation_error(choice, moment, reach, gradient)
        if error <= allowed or choice == HIGHEST:
            return choice, error, reach
        choice += 1


@inner(inline="always")
def _solve_block(
    work: np.ndarray,
    at: Layout,
    limits: Limits,
    weights: np.ndarray | None,
    results: np.ndarray,
    start: int,
    stop: int,
) -> int:
    """Solve at the lowest order that suits every pair, fill in their results, and return it."""
    scheme, tolerance, rounding = limits
    gradient = bool(weights is not None)
    adaptive, choice = scheme == ADAPTIVE, max(scheme, 0)
    if adaptive:
        sweeps.measure(work, at)
        for lane in range(0, (stop - start) * at.strips, at.strips):
            choice = _choose(work, at, lane, choice, tolerance / USUAL_AMPLIFICATION, gradient)[0]
    while True:
        sweeps.solve(work, at, choice, weights)
        needed = choice
        for pair in range(start, stop):
            lane = (pair - start) * at.strips
            value, peak, lowest, highest = 1.0, 1.0, 0.0, 0.0
            for strip in range(lane, lane + at.strips):
                value += work[at.rise, strip]
                peak = max(peak, work[at.extremes, strip], -work[at.extremes + 1, strip])
                highest = max(highest, work[at.extremes + 2, strip] - 1)
                lowest = min(lowest, work[at.extremes + 3, strip] - 1)
            accepted = np.isfinite(value)
            if adaptive:
                growth, rounding_growth, worst = amplification(value, peak, lowest, highest)
                allowed = allowance(tolerance, growth, worst)
                enough, error, reach = _choose(work, at, lane, choice, allowed, gradient)
                needed = max(needed, enough)
                results[REACH, pair] = reach
                results[TRUNCATION, pair] = error * growth
                results[ROUNDING, pair] = rounding * rounding_growth
                accepted &= meets(tolerance, reach, error, rounding, growth, rounding_growth, worst)
            results[VALUE, pair], results[ACCEPTED, pair] = value, accepted
        if needed == choice:
            return choice
        choice = needed


@entry()
def solve_pairs(
    work: np.ndarray,
    at: Layout,
    kind: int,
    limits: Limits,
    x: np.ndarray,
    y: np.ndarray,
    x_picks: np.ndarray,
    y_picks: np.ndarray,
    results: np.ndarray,
    weights: np.ndarray | None,
    x_gradient: np.ndarray,
    y_gradient: np.ndarray,
) -> None:
    """Solve the pairs (x[x_picks], y[y_picks]); for GIVEN, x holds each pair's static kernel.

    With `weights`, the accepted pairs add their weighted gradients to arrays that are not empty.
    """
    lanes, strips, width = work.shape[1], at.strips, at.channels
    block = lanes // strips
    y_shape = at.columns + 1, width, width, at.columns, ZERO
    given = at.static, at.rows + 1, at.columns + 1, at.stride, ZERO - 1, at.columns
    for lane in range(lanes):
        work[at.weight, lane] = 0
        work[at.ends, lane] = lane % strips == 0
        work[at.ends + 1, lane] = lane % strips == strips - 1

    runs = (len(x_picks) + RUN - 1) // RUN
    for turn in range(runs * (RUN // block)):
        # The same part of each run comes in turn, so that its y stays in the lanes.
        start = turn % runs * RUN + turn // runs * block
        if start >= len(x_picks):
            continue
        stop = min(start + block, len(x_picks))
        xs, ys = x_picks[start:stop], y_picks[start:stop]
        if kind == GIVEN:
            packing.pack(work, given, strips, x, xs)
        else:
            packing.pack_rows(work, at, x, xs)
            if not packing.repeats(y_picks, start, block):
                packing.pack(work, (at.y, *y_shape), strips, y, ys)
                sweeps.clear(work, at.y_gradient, (at.columns + 1) * width)
            if kind == GAUSSIAN:
                grids.fill_gaussian(work, at)
            else:
                grids.fill_linear(work, at)
        grids.difference(work, at)
        choice = _solve_block(work, at, limits, weights, results, start, stop)

        if weights is not None:
            sweeps.clear(work, at.accepted, ZERO + 1)
            for pair in range(start, stop):
                for lane in range((pair - start) * strips, (pair - start + 1) * strips):
                    work[at.weight, lane] = weights[pair]
                    work[at.accepted, lane] = results[ACCEPTED, pair]
            sweeps.differentiate(work, at, choice)
            grids.undo_difference(work, at, kind == GAUSSIAN)
            if kind == GIVEN:
                packing.unpack(work, given, strips, x_gradient, xs)
                continue
            x_path, y_path = (at.x, at.rows + 1, at.stride), (at.y, at.columns + 1, ZERO + 1)
            if len(x_gradient):
                sweeps.clear(work, at.x_gradient, (at.rows + 1) * width)
                grids.pull_back(work, at, kind == GAUSSIAN, at.x_gradient, x_path, y_path)
                packing.unpack_rows(work, at, x_gradient, xs)
            if len(y_gradient):
                grids.pull_back(work, at, kind == GAUSSIAN, at.y_gradient, y_path, x_path)
                if not packing.repeats(y_picks, start + RUN, block):
                    packing.unpack(work, (at.y_gradient, *y_shape), strips, y_gradient, ys)
