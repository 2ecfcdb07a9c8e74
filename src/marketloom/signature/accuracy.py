"""How far a solve can be trusted, and so which order and refinement it needs.

Take one segment of either path. Its *reach* r is the range of the running sum of z along its row or
column of the grid: the most that the other path moves in its direction. The scheme with p modes
replaces the segment's exponential by a Pade approximant, which first errs at level 2p + 1. Against
the other path's signature that costs c_p r^(2p+1), where c_p = p!^2 / ((2p)! (2p+1)!^2). The estimate
for a value adds these up over all segments, as if no two cancelled: it is sharp for straight lines.
The estimate for a gradient adds the derivative of the worst, relative to the reach. Each has a
margin, set by the largest ratio of error to estimate on smooth, rough, heavy-tailed and closed paths.

An error made at a cell is relative to u there, and is carried to the end by the solution v for the
reversed paths. Where either rises far above the final value, errors are *amplified*, and so is
rounding. Errors are relative to max(|k|, 1), since k can cross zero.

These are estimates from leading terms, not proofs. The tests hold them against exact answers.
"""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from marketloom.compiled import inner
from marketloom.core.errors import SettingError

MODES = (2, 3, 4, 6)
# Past this reach the leading term no longer describes the error, and pivots can vanish.
LONGEST_REACH = 8.0
SMALLEST_TOLERANCE = {"float32": 2e-7, "float64": 1e-13}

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
        if not (isinstance(self.tolerance, Real) and smallest <= self.tolerance <= 0.1):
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
    return float(np.finfo(dtype).eps) * (4 + extent + (points / 4 if gradient else points**0.5 / 2))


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
def amplification(value: float, peak: float, suffix: float) -> float:
    """From the largest |u|, and the largest sum of z over a rectangle that ends both paths."""
    root = math.sqrt(suffix)
    reverse_peak = math.exp(2 * root) / math.sqrt(1 + 4 * math.pi * root)  # about I0(2 root)
    scale = max(abs(value), 1.0)
    return max(peak / scale, 1.0) * max(peak / scale, reverse_peak / scale, 1.0)
