"""What happens in one cell of the grid. Plain arithmetic, for any back end.

The signature kernel is u(1, 1), where u_st = z(s, t) u and u = 1 on both axes (Salvi, Cass, Foster,
Lyons and Yang, 2021). For piecewise linear paths z is constant on each cell: it is the mixed second
difference of the static kernel. A cell receives u at its first `corner`, and the derivative of u
along its `top` and `side` edges. It returns the derivatives along the two opposite edges.

The main scheme keeps p Legendre coefficients of each derivative. With J the matrix of integration
in that basis, the coefficients U of u inside the cell solve

    U - z J U J' = corner e e' + (J top) e' + e (J side)',      e = (1, 0, ..., 0),

and the edges gain z U e and z U' e. This is Gauss collocation in both directions, so:

- It returns the exact inner product of two signatures in which each segment's exponential is
  replaced by its (p, p) Pade approximant. The order is 2p, where a power series with as many
  coefficients has order p, and a Gram matrix solved at one order is positive semi-definite.
- It is its own adjoint. With V the solution for the reversed paths, dk/dz on a cell is the integral
  of U V over it, and that is the exact derivative of the computed value.

Only + - * / touch the numbers, and every loop has a length known beforehand, so running these
functions on symbols unrolls them into straight code, which is how both back ends compile them.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from marketloom.signature.solver.symbols import Number, Numbers

type Mode = tuple[int, int]
type Forward = tuple[Numbers, Numbers, Numbers]  # bottom, other side, kept
type Backward = tuple[Numbers, Numbers, Number]  # bottom, other side, dk/dz


class Scheme(NamedTuple):
    """A cell update and its adjoint.

    Attributes:
        modes: the numbers on each edge. The first is the rise of u along it.
        kept: the numbers that `forward` leaves for `backward`.
        forward: (z, corner, top, side) -> (bottom, other side, kept).
        backward: (z, corner, top, side, kept) -> (bottom, other side, dk/dz), swept from the far
            end of both paths.
    """

    modes: int
    kept: int
    forward: Callable[..., Forward]
    backward: Callable[..., Backward]


def legendre(modes: int) -> Scheme:
    """The scheme of order 2 * modes."""
    return Scheme(modes, modes**2, _legendre_forward, _legendre_backward)


def _legendre_forward(z: Number, corner: Number, top: Numbers, side: Numbers) -> Forward:
    # The symmetric and antisymmetric parts of U solve separate systems of half the size.
    even = _solve_part(z, corner, [f + g for f, g in zip(top, side, strict=True)], 1)
    odd = _solve_part(z, 0, [f - g for f, g in zip(top, side, strict=True)], -1)
    bottom = [f + z * (even[a, 0] + odd.get((a, 0), 0)) for a, f in enumerate(top)]
    other_side = [g + z * (even[a, 0] - odd.get((a, 0), 0)) for a, g in enumerate(side)]
    inside = [even[mode] for mode in _unknowns(len(top), 1)]
    return bottom, other_side, inside + [odd[mode] for mode in _unknowns(len(top), -1)]


def _legendre_backward(
    z: Number, corner: Number, top: Numbers, side: Numbers, kept: Numbers
) -> Backward:
    bottom, other_side, reverse = _legendre_forward(z, corner, top, side)
    modes = _unknowns(len(top), 1) + _unknowns(len(top), -1)
    weights = [(-1) ** (a + b) * (1 + (a != b)) / ((2 * a + 1) * (2 * b + 1)) for a, b in modes]
    slope = sum(w * u * v for w, u, v in zip(weights, kept, reverse, strict=True))
    return bottom, other_side, slope


def _unknowns(modes: int, sign: int) -> list[Mode]:
    """The lower triangle, in the order of elimination: the modes on the edges come last."""
    return [(a, b) for b in range(modes) for a in range(b + (sign < 0), modes)][::-1]


def _integration(row: int, modes: int) -> dict[int, float]:
    """The entries of one row of J that are not zero."""
    entries = {row - 1: 1 / (4 * row - 2)} if row else {0: 1 / 2}
    return entries | ({row + 1: -1 / (4 * row + 6)} if row + 1 < modes else {})


def _solve_part(z: Number, corner: Number, edges: Numbers, sign: int) -> dict[Mode, Number]:
    """(U + sign U') / 2, by sparse elimination. While |z| <= 8 no pivot comes near zero."""
    modes = len(edges)
    unknowns = _unknowns(modes, sign)
    matrix: dict[Mode, dict[Mode, Number]] = {}
    known: dict[Mode, Number] = dict.fromkeys(unknowns, 0)
    for a, b in unknowns:
        coupling: dict[Mode, float] = defaultdict(float)
        for (c, left), (d, right) in product(*(_integration(n, modes).items() for n in (a, b))):
            if c != d or sign > 0:
                coupling[max(c, d), min(c, d)] += left * right * (sign if c < d else 1)
        matrix[a, b] = {mode: -weight * z for mode, weight in coupling.items()}
        matrix[a, b][a, b] = matrix[a, b].get((a, b), 0) + 1
        if b == 0:
            share, start = (0.5, 0) if a else (1, corner)
            known[a, b] = sum(
                (share * w * edges[c] for c, w in _integration(a, modes).items()), start
            )
    inverse = {}
    for done, pivot in enumerate(unknowns, 1):
        inverse[pivot] = 1 / matrix[pivot].pop(pivot)
        for row in unknowns[done:]:
            if pivot in matrix[row]:
                factor = matrix[row].pop(pivot) * inverse[pivot]
                known[row] = known[row] - factor * known[pivot]
                for mode, entry in matrix[pivot].items():
                    matrix[row][mode] = matrix[row].get(mode, 0) - factor * entry
    for pivot in reversed(unknowns):
        for mode, entry in matrix[pivot].items():
            known[pivot] = known[pivot] - entry * known[mode]
        known[pivot] = known[pivot] * inverse[pivot]
    return known


def _two_modes_forward(z: Number, corner: Number, top: Numbers, side: Numbers) -> Forward:
    """`legendre(2)` solved by hand: with w = z / 12, U has the denominator (1 - w)(1 - w + w^2).

    The next cell waits for `side`, so each sum takes it as late as it can.
    """
    w = z * (1 / 12)
    quadratic = 1 - w * (1 - w)
    inverse = (1 / 6) / ((1 - w) * quadratic)
    rise, start = top[0] + side[0], 6 * corner - top[1] - side[1]
    mean = start + 3 * rise + w * start
    common = start + (2 - w) * rise
    tilts = [quadratic * edge[0] + w * common for edge in (top, side)]
    gain = z * inverse
    bottom, other_side = (
        [edge[0] + gain * mean, edge[1] + 3 * gain * tilt]
        for edge, tilt in zip((top, side), tilts, strict=True)
    )
    return bottom, other_side, [inverse * part for part in (mean, *tilts)]  # U00, U10/3, U01/3


def _two_modes_backward(
    z: Number, corner: Number, top: Numbers, side: Numbers, kept: Numbers
) -> Backward:
    bottom, other_side, reverse = _two_modes_forward(z, corner, top, side)
    w = z * (1 / 12)
    means = (1 + w * w) * (kept[0] * reverse[0])  # U11 is 3 w U00
    return bottom, other_side, means - 3 * (kept[1] * reverse[1] + kept[2] * reverse[2])


# Most cells are solved at this order, so it pays to have it with a single division.
TWO_MODES = Scheme(2, 3, _two_modes_forward, _two_modes_backward)


def _difference_weights(z: Number) -> tuple[Number, Number]:
    """u11 = (u10 + u01)(1 + z/2 + z^2/12) - u00 (1 - z^2/12), as weights of corner and edges."""
    return z * (1 + z * 0.25), z * (0.5 + z * (1 / 12))


def _difference_forward(z: Number, corner: Number, top: Numbers, side: Numbers) -> Forward:
    of_corner, of_edges = _difference_weights(z)
    edges = top[0] + side[0]
    gain = of_corner * corner + of_edges * edges
    slope = (1 + z * 0.5) * corner + (0.5 + z * (1 / 6)) * edges
    return [top[0] + gain, 0], [side[0] + gain, 0], [slope]


def _difference_backward(
    z: Number, corner: Number, top: Numbers, side: Numbers, kept: Numbers
) -> Backward:
    # A cell's gain reaches later cells through corners (mode 0) and through edges (mode 1).
    influence = corner + top[1] + side[1]
    gains = [weight * influence for weight in _difference_weights(z)]
    bottom, other_side = ([edge[0] + gains[0], edge[1] + gains[1]] for edge in (top, side))
    return bottom, other_side, kept[0] * influence


FINITE_DIFFERENCE = Scheme(2, 1, _difference_forward, _difference_backward)
