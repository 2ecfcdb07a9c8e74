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
from typing import Any

import numpy as np

from marketloom.compiled import inner
from marketloom.core.errors import SettingError
from marketloom.signature.schemes import FINITE_DIFFERENCE, Number, Numbers, Scheme, legendre

MODES = (2, 3, 4, 6)
SCHEMES = (*map(legendre, MODES), FINITE_DIFFERENCE)
# Past this reach the leading term no longer describes the error, and pivots can vanish.
LONGEST_REACH = 8.0
USUAL_AMPLIFICATION = 1.5  # assumed before a solve
SMALLEST_TOLERANCE = {"float32": 2e-7, "float64": 1e-13}

_LEADING_DIGITS = 0.03
_EPSILON: dict[type, float] = {
    dtype: float(np.finfo(dtype).eps) for dtype in (np.float32, np.float64)
}
_LEADING = tuple(
    math.factorial(p) ** 2 / math.factorial(2 * p) / math.factorial(2 * p + 1) ** 2 for p in MODES
)


@dataclass(frozen=True)
class Accuracy:
    """A relative `tolerance`, or else finite differences of `dyadic_order`, for `dtype` results."""

    tolerance: float
    dyadic_order: int | None
    dtype: str

    def __post_init__(self) -> None:
        smallest, order = SMALLEST_TOLERANCE[self.dtype], self.dyadic_order
        if not (isinstance(self.tolerance, float | Real) and smallest <= self.tolerance <= 0.1):
            raise SettingError(
                f"tolerance must be from {smallest:g} to 0.1 for {self.dtype} paths, "
                f"not {self.tolerance!r}"
            )
        if order is not None and not (isinstance(order, Integral) and 0 <= order <= 10):
            raise SettingError(f"dyadic_order must be a whole number from 0 to 10, not {order!r}")


def rounding_error(dtype: type, points: int, extent: float, gradient: bool) -> float:
    """The error of arithmetic in `dtype`, before amplification.

    `extent` is the size of what is rounded on the way to the static kernel. A gradient is a
    difference between neighbouring segments, so it loses more on a long path.
    """
    return 1.25 * _EPSILON[dtype] * (8 + extent + points**0.5 + gradient * (16 + points / 4))


def _track_sums(z: Number, corner: Number, top: Numbers, side: Numbers) -> Any:
    """A cell whose edges carry a running sum of z, with its largest and smallest value so far."""
    sums = [(edge[0] + z, edge) for edge in (top, side)]
    bottom, other_side = ([total, total.max(edge[1]), total.min(edge[2])] for total, edge in sums)
    return bottom, other_side, [z]


SUMS = Scheme(3, 1, _track_sums, _track_sums)


def add_reach(highest: Number, lowest: Number, moments: Numbers) -> Any:
    """The longest reach, then a moment for each of MODES, with one more segment counted."""
    reach = highest - lowest
    odd_powers = [reach]
    for _ in range(max(MODES)):
        odd_powers.append(odd_powers[-1] * (reach * reach))
    sums = [total + odd_powers[p] for p, total in zip(MODES, moments[1:], strict=True)]
    return reach.max(moments[0]), *sums


@inner()
def truncation_error(choice: int, moment: float, reach: float, gradient: bool) -> float:
    """For p = MODES[choice], the longest `reach`, and the sum of reach^(2p+1) as `moment`."""
    if not gradient:
        return 2 * _LEADING[choice] * moment
    worst = (2 * MODES[choice] + 1) * reach
    for _ in range(MODES[choice] - 1):
        worst *= reach * reach
    return 4 * (1 + reach * reach) * _LEADING[choice] * (moment + worst)


@inner()
def amplification(value: float, peak: float, low: float, high: float) -> tuple[float, float, float]:
    """The likely factors on truncation error and on rounding error, and the worst on either.

    `peak` is the largest |u|. `low` and `high` bound the sums of z over rectangles that end both
    paths.
    """
    root = math.sqrt(high)
    highest = max(peak, math.exp(2 * root) / math.sqrt(1 + 4 * math.pi * root))  # v <= I0(2 root)
    scale = max(abs(value), 1.0)
    excess = max(highest / scale, 1.0)
    # At worst u and v peak in the same cell. In a kernel that only grows, they peak far apart.
    worst = excess * peak
    growth = min(excess**3, worst)
    # Rounding z moves the exponent of a kernel that grows, and the phase of one that oscillates.
    return growth, growth * (1 + math.log(peak) / 2 + (high - low) / 8), worst


@inner()
def allowance(tolerance: float, growth: float, worst: float) -> float:
    """The truncation error that a pair can afford, given its `amplification`."""
    return min(tolerance / growth, _LEADING_DIGITS / 2 / worst)


@inner()
def meets(
    tolerance: float,
    reach: float,
    error: float,
    rounding: float,
    growth: float,
    rounding_growth: float,
    worst: float,
) -> bool:
    """Whether the estimates apply to a pair, and put it within the tolerance."""
    sound = (reach <= LONGEST_REACH) & ((error + rounding) * worst <= _LEADING_DIGITS)
    return sound & (max(error * growth, rounding * rounding_growth) <= tolerance)
