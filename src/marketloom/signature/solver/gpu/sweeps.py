"""Sweeps of a scheme over a block's grid, forwards for values and backwards for dk/dz.

A lane keeps the top edge of its column in registers and hands its side edge to the next by a
shuffle. Only the edges between strips pass through memory. Off the grid z is 0, which changes no
edge, so lanes that have not started or have finished need no branch.
"""

import triton
import triton.language as tl

from marketloom.signature.solver import accuracy
from marketloom.signature.solver.gpu.cells import add_reach, track_sums
from marketloom.signature.solver.gpu.layout import WARP, filled, largest, place, total

_SUMS, _REACHES = tl.constexpr(accuracy.SUMS.modes), tl.constexpr(accuracy.REACHES)


@triton.jit
def _sweep(
    at,
    start,
    source,
    target,
    extremes,
    CELL: tl.constexpr,
    MODES: tl.constexpr,
    KEPT: tl.constexpr,
    REVERSE: tl.constexpr,
):
    """Cross the strip from column `start`. Returns its last top edges and the corners' extremes.

    Rows enter from the slab `source` and leave for `target`. If KEPT is not 0, a forward sweep
    writes what the reverse sweep reads, and that one overwrites z with dk/dz.
    """
    enters = at.lane == (at.width - 1 if REVERSE else 0)
    leaves = at.lane == (0 if REVERSE else at.width - 1)
    column = start + at.lane
    continues = enters & (column + 1 < at.columns if REVERSE else column > 0)
    neighbour = (at.thread + (1 if REVERSE else -1)) & (WARP - 1)
    steps, pairs = at.rows + at.width - 1, WARP >> at.shift
    line = at.cells + place(at, at.rows, -at.lane, column)
    corner, top, side = filled(at, 1, 1)[0], filled(at, 0, MODES), filled(at, 0, MODES)
    highest, lowest = extremes
    coming = tl.load(line + (steps - 1 if REVERSE else 0) * WARP)
    for turn in range(steps):
        step = steps - 1 - turn if REVERSE else turn
        row = step - at.lane
        # z comes from far memory, so it is asked for a step early.
        remains = row > 0 if REVERSE else row + 1 < at.rows
        z, coming = coming, tl.load(line + (step + (-1 if REVERSE else 1)) * WARP, remains, 0)
        inside = (row >= 0) & (row < at.rows)
        edge, takes, gives = row * (MODES + 1) * pairs, continues & inside, leaves & inside
        corner = tl.where(enters, tl.load(source + edge, takes, 1), tl.gather(corner, neighbour, 0))
        handed = ()
        for mode in tl.static_range(MODES):
            stored = tl.load(source + edge + (mode + 1) * pairs, takes, 0)
            handed += (tl.where(enters, stored, tl.gather(side[mode], neighbour, 0)),)
        kept = at.kept + step * (KEPT * WARP)
        if REVERSE and KEPT > 0:
            within = ()
            for n in tl.static_range(KEPT):
                within += (tl.load(kept + n * WARP),)
            bottom, side, slope = CELL(z, corner, top, handed, within)
            tl.store(line + step * WARP, slope)
        else:
            bottom, side, within = CELL(z, corner, top, handed)
            for n in tl.static_range(KEPT):
                tl.store(kept + n * WARP, within[n])
        corner, top = corner + top[0], bottom
        if KEPT == 0:
            highest = tl.where(inside & (corner > highest), corner, highest)
            lowest = tl.where(inside & (corner < lowest), corner, lowest)
        if REVERSE or KEPT == 0:
            tl.store(target + edge, corner, gives)
            for mode in tl.static_range(MODES):
                tl.store(target + edge + (mode + 1) * pairs, side[mode], gives)
    tl.debug_barrier()
    return top, (highest, lowest)


@triton.jit
def measure(at):
    """Each pair's longest reach with its moments, and its lowest and highest sum of z."""
    moments, extremes = filled(at, 0, _REACHES), filled(at, 1, 2)
    strips, pairs = (at.columns + at.width - 1) >> at.shift, WARP >> at.shift
    for turn in range(strips):
        start = (strips - 1 - turn) * at.width
        top, extremes = _sweep(at, start, at.edges, at.edges, extremes, track_sums, _SUMS, 0, True)
        moments = add_reach(top[1], top[2], moments)
    for first in range(0, at.rows, at.width):
        row = first + at.lane
        side = at.edges + (row * (_SUMS + 1) + 1) * pairs
        highest = tl.load(side + pairs, row < at.rows, 0)
        moments = add_reach(highest, tl.load(side + 2 * pairs, row < at.rows, 0), moments)
    tl.debug_barrier()
    reaches = (largest(at, moments[0]).to(tl.float64),)
    for n in tl.static_range(1, _REACHES):
        reaches += (total(at, moments[n]).to(tl.float64),)
    low, high = -largest(at, -extremes[1]) - 1, largest(at, extremes[0]) - 1
    return reaches, low.to(tl.float64), high.to(tl.float64)


@triton.jit
def solve(at, FORWARD: tl.constexpr, MODES: tl.constexpr, GRADIENT: tl.constexpr):
    """Each pair's kernel less 1, and its largest |u|."""
    rise, extremes = filled(at, 0, 1)[0], filled(at, 1, 2)
    slab = at.slab if GRADIENT else 0
    for start in range(0, at.columns, at.width):
        source = at.edges + (start >> at.shift) * slab
        top, extremes = _sweep(at, start, source, source + slab, extremes, FORWARD, MODES, 0, False)
        rise += top[0]
    peak = largest(at, tl.maximum(extremes[0], -extremes[1]))
    return total(at, rise.to(tl.float64)), peak.to(tl.float64)


@triton.jit
def differentiate(
    at, FORWARD: tl.constexpr, BACKWARD: tl.constexpr, MODES: tl.constexpr, KEPT: tl.constexpr
):
    """Overwrite z with dk/dz. Each strip is solved again, which costs less than keeping it."""
    strips, unused = (at.columns + at.width - 1) >> at.shift, filled(at, 1, 2)
    for turn in range(strips):
        strip = strips - 1 - turn
        start, source = strip * at.width, at.edges + strip * at.slab
        _sweep(at, start, source, source, unused, FORWARD, MODES, KEPT, False)
        # The first strip starts from the axis, so its slab is free for the reverse edges.
        _sweep(at, start, at.edges, at.edges, unused, BACKWARD, MODES, KEPT, True)
