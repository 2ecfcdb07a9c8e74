"""How far a solve can be trusted, and so which order and refinement it needs.

Take one segment of either path. Its *reach* r is the range of the running sum of z along its row or
column of the grid: the most that the other path moves in its direction. The scheme with p modes
replaces the segment's exponential by a Pade approximant, which first errs at level 2p + 1. Against
the other path's signature that costs c_p r^(2p+1), where c_p = p!^2 / ((2p)! (2p+1)!^2). The
estimate for a value adds these up over all segments, as if no two cancelled: it is sharp for
straight lines. The estimate for a gradient adds the derivative of the worst, relative to the reach.
Each has a margin, set by the errors seen on smooth, rough, heavy-tailed and closed paths.

An error made at a cell is relative to u there, and is carried to the end by the solution v for the
reversed paths. Where either rises far above the final value, errors are *amplified*, and so is
rounding. Errors are relative to max(|k|, 1), since k can cross zero, and a gradient's to its norm.

Amplification is judged against the computed value, which flatters a value that is itself mostly
error. So a pair whose worst case could reach its leading digits must agree on two other grids.

These are estimates from leading terms, not proofs. The tests hold them against exact answers.
"""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.signature.solver.schemes import (
    FINITE_DIFFERENCE,
    TWO_MODES,
    Forward,
    Scheme,
    legendre,
)
from marketloom.signature.solver.symbols import Number, Numbers

MODES = (2, 3, 4, 6)
SCHEMES = (TWO_MODES, *map(legendre, MODES[1:]), FINITE_DIFFERENCE)  # a `choice` indexes these
HIGHEST, FINITE_DIFFERENCES = len(MODES) - 1, len(MODES)
REACHES = 1 + len(MODES)  # a pair's longest reach, then its sum of reach^(2p+1) for each p
# Past this reach the leading term no longer describes the error, and pivots can vanish.
LONGEST_REACH = 8.0

_SMALLEST_TOLERANCE = {"float32": 2e-7, "float64": 1e-13}
_USUAL_AMPLIFICATION = 1.5  # assumed before a solve
_LEADING_DIGITS = 0.03
_EPSILON = {dtype: float(np.finfo(dtype).eps) for dtype in ("float32", "float64")}


@dataclass(frozen=True)
class Accuracy:
    """A relative `tolerance`, or else finite differences of `dyadic_order`, for `dtype` results.

    The first attempt is in `least_dtype` if the rounding error of that is within the tolerance.
    """

    tolerance: float
    dyadic_order: int | None
    dtype: str
    least_dtype: str

    def __post_init__(self) -> None:
        smallest, order = _SMALLEST_TOLERANCE[self.dtype], self.dyadic_order
        if not (isinstance(self.tolerance, float | Real) and smallest <= self.tolerance <= 0.1):
            raise SettingError(
                f"tolerance must be from {smallest:g} to 0.1 for {self.dtype} paths, "
                f"not {self.tolerance!r}"
            )
        if order is not None and not (isinstance(order, Integral) and 0 <= order <= 10):
            raise SettingError(f"dyadic_order must be a whole number from 0 to 10, not {order!r}")


class Verdict(NamedTuple):
    """What a solve found for each pair."""

    rise: Number  # k - 1, which keeps more digits than k
    reach: Number
    truncation: Number  # the error that even the highest order would leave
    rounding: Number
    accepted: Number  # 1 or 0
    needed: Number  # a higher choice of scheme that the pair should try, or 0


RISE, ACCEPTED, NEEDED = map(Verdict._fields.index, ("rise", "accepted", "needed"))


def rounding_error(dtype: str, points: int, extent: float, gradient: bool) -> float:
    """The error of arithmetic in `dtype`, before amplification.

    `extent` is the size of what is rounded on the way to the static kernel. A gradient is a
    difference between neighbouring segments, so it loses more on a long path.
    """
    return 1.25 * _EPSILON[dtype] * (8 + extent + points**0.5 + gradient * (16 + points / 4))


def _track_sums(z: Number, corner: Number, top: Numbers, side: Numbers) -> Forward:
    """A cell whose edges carry a running sum of z, with its largest and smallest value so far."""
    sums = [(edge[0] + z, edge) for edge in (top, side)]
    bottom, other_side = ([total, total.max(edge[1]), total.min(edge[2])] for total, edge in sums)
    return bottom, other_side, [z]


SUMS = Scheme(3, 1, _track_sums, _track_sums)


def add_reach(highest: Number, lowest: Number, reaches: Numbers) -> Numbers:
    """`reaches` with one more segment counted."""
    reach = highest - lowest
    odd_powers = [reach]
    for _ in range(max(MODES)):
        odd_powers.append(odd_powers[-1] * (reach * reach))
    sums = [total + odd_powers[p] for p, total in zip(MODES, reaches[1:], strict=True)]
    return reach.max(reaches[0]), *sums


def truncation_errors(modes: int, moment: Number, reach: Number) -> tuple[Number, Number]:
    """Of a value and of a gradient, from the sum of reach^(2 modes + 1) and the longest reach."""
    leading = math.factorial(modes) ** 2 / math.factorial(2 * modes)
    leading /= math.factorial(2 * modes + 1) ** 2
    worst = math.prod([reach * reach] * (modes - 1), start=(2 * modes + 1) * reach)
    return 2 * leading * moment, 4 * leading * (1 + reach * reach) * (moment + worst)


def foresee(tolerance: Number, gradient: Number, reaches: Numbers) -> Number:
    """The choice of scheme that a pair is likely to need. `gradient` is 1 or 0."""
    return _first_within(_errors(gradient, reaches), tolerance / _USUAL_AMPLIFICATION)


def judge(
    tolerance: Number,
    rounding: Number,
    gradient: Number,
    choice: Number,
    reaches: Numbers,
    outcome: Numbers,
) -> Verdict:
    """Whether a solve met the tolerance. `outcome` holds the arguments of `_amplification`."""
    growth, rounding_growth, worst = _amplification(*outcome)
    errors = _errors(gradient, reaches)
    error = errors[0]
    for lower, next_error in enumerate(errors[1:]):
        error = (choice > lower).where(next_error, error)
    allowed = (tolerance / growth).min(_LEADING_DIGITS / 2 / worst)
    # Amplification means little if it comes from a solve that was foreseen to be too coarse.
    foreseen = foresee(tolerance, gradient, reaches)
    needed = (foreseen > choice).where(foreseen, _first_within(errors, allowed))
    sound = (reaches[0] <= LONGEST_REACH) & ((error + rounding) * worst <= _LEADING_DIGITS)
    within = (error * growth <= tolerance) & (rounding * rounding_growth <= tolerance)
    return Verdict(
        rise=outcome[0],
        reach=reaches[0],
        truncation=errors[HIGHEST] * growth,
        rounding=rounding * rounding_growth,
        accepted=(sound & within & (needed <= choice) & _is_finite(outcome[0])).where(1, 0),
        needed=(needed > choice).where(needed, 0),
    )


def unjudged(rise: Number) -> Verdict:
    """The verdict on a solve that has no control of its error."""
    return Verdict(rise, 0, 0, 0, _is_finite(rise).where(1, 0), 0)


def _is_finite(value: Number) -> Number:
    return abs(value - value) <= 0


def _errors(gradient: Number, reaches: Numbers) -> Numbers:
    """The truncation error for each of MODES."""
    moments = zip(MODES, reaches[1:], strict=True)
    both = [truncation_errors(modes, moment, reaches[0]) for modes, moment in moments]
    return [(gradient > 0).where(of_gradient, of_value) for of_value, of_gradient in both]


def _first_within(errors: Numbers, allowed: Number) -> Number:
    choice = HIGHEST
    for lower in reversed(range(HIGHEST)):
        choice = (errors[lower] <= allowed).where(lower, choice)
    return choice


def _amplification(rise: Number, peak: Number, low: Number, high: Number) -> Numbers:
    """The likely factors on truncation error and on rounding error, and the worst on either.

    `peak` is the largest |u|. `low` and `high` bound the sums of z over rectangles that end both
    paths.
    """
    root = high.sqrt()
    reverse_peak = (2 * root).exp() / (1 + 4 * math.pi * root).sqrt()  # v <= I0(2 root)
    excess = (reverse_peak.max(peak) / abs(1 + rise).max(1)).max(1)
    # At worst u and v peak in the same cell. In a kernel that only grows, they peak far apart.
    worst = excess * peak
    growth = (excess * excess * excess).min(worst)
    # Rounding z moves the exponent of a kernel that grows, and the phase of one that oscillates.
    return growth, growth * (1 + peak.log() / 2 + (high - low) / 8), worst
