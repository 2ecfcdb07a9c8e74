"""From points to the static kernel to z, and back again for gradients.

Paths arrive as (channels, points), so that neighbouring lanes read neighbouring numbers. A stage
reads what other lanes wrote in the one before, so each ends at a barrier.
"""

import triton
import triton.language as tl

from marketloom.signature.solver.gpu.layout import WARP, filled, place

_CHUNK = tl.constexpr(4)  # channels that share each read of a grid


@triton.jit
def fill(at, x, y, channels, TERM: tl.constexpr, FINISH: tl.constexpr):
    """The static kernel at each pair of points. Without a TERM, x holds it already."""
    (zero,) = filled(at, 0, 1)
    for start in range(0, at.y_points, at.width):
        column = start + at.lane
        line = at.static + place(at, at.x_points, -at.lane, column)
        for step in range(at.x_points + at.width - 1):
            row = step - at.lane
            inside = (row >= 0) & (row < at.x_points) & (column < at.y_points)
            value = zero
            if TERM is None:
                value = tl.load(x + row * at.y_points + column, inside, 0)
            else:
                for channel in range(channels):
                    a = tl.load(x + channel * at.x_points + row, inside, 0)
                    b = tl.load(y + channel * at.y_points + column, inside, 0)
                    value += TERM(a, b)
                value = FINISH(value)
            tl.store(line + step * WARP, value)
    tl.debug_barrier()


@triton.jit
def difference(at):
    """z: the mixed second difference, shared among a cell's refinements, and 0 off the grid."""
    share = 1 / filled(at, at.parts * at.parts, 1)[0]
    for start in range(0, at.columns, at.width):
        column = (start + at.lane) // at.parts
        left = at.static + place(at, at.x_points, 0, column)
        right = at.static + place(at, at.x_points, 0, column + 1)
        line = at.cells + place(at, at.rows, -at.lane, start + at.lane)
        for step in range(at.rows + at.width - 1):
            row = (step - at.lane) // at.parts
            inside = (step >= at.lane) & (row < at.x_points - 1) & (column < at.y_points - 1)
            above, below = row * WARP, (row + 1) * WARP
            z = tl.load(right + below, inside, 0) - tl.load(right + above, inside, 0)
            z -= tl.load(left + below, inside, 0) - tl.load(left + above, inside, 0)
            tl.store(line + step * WARP, z * share)
    tl.debug_barrier()


@triton.jit
def _slope(at, row, column):
    """The sum of dk/dz over the refinements of a cell, or 0 off the grid."""
    inside = (row >= 0) & (row < at.x_points - 1) & (column >= 0) & (column < at.y_points - 1)
    (slope,) = filled(at, 0, 1)
    for across in range(at.parts):
        first = at.cells + place(at, at.rows, row * at.parts, column * at.parts + across)
        for down in range(at.parts):
            slope += tl.load(first + down * WARP, inside, 0)
    return slope


@triton.jit
def undo_difference(at, gradient, weight, accepted, GAIN: tl.constexpr):
    """Overwrite the static kernel with its GAIN times the derivative of k by it.

    Without a GAIN the static kernel was given, and the derivative is added to its `gradient`.
    """
    share = 1 / filled(at, at.parts * at.parts, 1)[0]
    for start in range(0, at.y_points, at.width):
        column = start + at.lane
        line = at.static + place(at, at.x_points, -at.lane, column)
        (above,) = filled(at, 0, 1)
        for step in range(at.x_points + at.width - 1):
            row = step - at.lane
            below = _slope(at, row, column) - _slope(at, row, column - 1)
            slope, above = (below - above) * share, below
            if GAIN is None:
                inside = accepted & (row >= 0) & (row < at.x_points) & (column < at.y_points)
                target = gradient + row * at.y_points + column
                tl.atomic_add(target, slope * weight, inside, sem="relaxed")
            else:
                tl.store(line + step * WARP, slope * GAIN(tl.load(line + step * WARP)))
    tl.debug_barrier()


@triton.jit
def pull_back(
    at, own, other, channels, gradient, weight, accepted, SLOPE: tl.constexpr, OF_X: tl.constexpr
):
    """Add to the (points, channels) `gradient` of the path `own`, which is x or else y."""
    points = at.x_points if OF_X else at.y_points
    others = at.y_points if OF_X else at.x_points
    for start in range(0, points, at.width):
        point = start + at.lane
        for first in range(0, channels, _CHUNK):
            owns, live, sums = (), (), filled(at, 0, _CHUNK)
            for n in tl.static_range(_CHUNK):
                live += (accepted & (point < tl.where(first + n < channels, points, 0)),)
                owns += (tl.load(own + (first + n) * points + point, live[n], 0),)
            for step in range(others + at.width - 1):
                partner = step - at.lane
                inside = (partner >= 0) & (partner < others) & (point < points)
                row, column = (point, partner) if OF_X else (partner, point)
                slope = tl.load(at.static + place(at, at.x_points, row, column), inside, 0)
                grown = ()
                for n in tl.static_range(_CHUNK):
                    theirs = tl.load(other + (first + n) * others + partner, inside & live[n], 0)
                    grown += (sums[n] + slope * SLOPE(owns[n], theirs),)
                sums = grown
            for n in tl.static_range(_CHUNK):
                target = gradient + point * channels + first + n
                tl.atomic_add(target, sums[n] * weight, live[n], sem="relaxed")
