"""Solve a list of pairs to the tolerance: those that miss it go again, wider and finer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.signature.arrays import Array, largest
from marketloom.signature.solver.accuracy import (
    ACCEPTED,
    FINITE_DIFFERENCES,
    HIGHEST,
    LONGEST_REACH,
    MODES,
    NEEDED,
    RISE,
    Accuracy,
    Verdict,
    rounding_error,
)
from marketloom.signature.solver.forms import GIVEN

UNWANTED = np.empty((0, 0, 0))

_MOST_CELLS = {"float32": 2**27, "float64": 2**26}  # a grid of 512 MB
_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_SAFE_EXPONENT = 64  # weights from 2^-64 to 2^64 leave room in float32
_BOLDEST_REFINEMENT = 4  # in one step, on the word of an estimate
_HOPELESS = 1e3  # an estimate of rounding error that no second solve will disprove
_MARGIN = 20  # two wrong values seldom agree this much better than either is right
_RESCALE = "divide the paths by a constant, widen the lengthscale or use Lift.fit"


class Method(NamedTuple):
    """How to solve. `extent` is as in `rounding_error`."""

    form: str
    accuracy: Accuracy
    extent: float


class Attempt(NamedTuple):
    """A `choice` of scheme. If `adaptive`, it is the lowest to try, and the result is judged."""

    choice: int
    adaptive: bool
    tolerance: float
    rounding: float


class Pairs(NamedTuple):
    xs: np.ndarray
    ys: np.ndarray
    weights: np.ndarray | None

    def only(self, some: np.ndarray) -> "Pairs":
        return Pairs(
            self.xs[some], self.ys[some], None if self.weights is None else self.weights[some]
        )


@dataclass
class PairSolver(ABC):
    """Solves pairs from `x` and `y`, and adds to the gradients that are not `UNWANTED`.

    The first fields are a `Method`. For the `form` GIVEN, x holds each pair's static kernel.
    The paths and gradients are the back end's own arrays; all the rest is NumPy.
    """

    form: str
    accuracy: Accuracy
    extent: float
    x: Array
    y: Array
    x_gradient: Array
    y_gradient: Array

    def __post_init__(self) -> None:
        self.points = self.x.shape[1], self.x.shape[2] if self.form == GIVEN else self.y.shape[1]

    def solve(self, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """k(x[xs], y[ys]). The gradients gain that of its sum with `weights`."""
        accuracy, pairs = self.accuracy, Pairs(xs, ys, weights)
        dtype = accuracy.least_dtype
        if dtype == "float32" and not self._single_suffices(pairs):
            dtype = "float64"
        if accuracy.dyadic_order is None:
            return self._attempt(pairs, dtype, 1)
        return self._attempt(pairs, dtype, 2**accuracy.dyadic_order, FINITE_DIFFERENCES)

    @abstractmethod
    def launch(self, pairs: Pairs, dtype: str, parts: int, attempt: Attempt) -> np.ndarray:
        """A row for each field of `Verdict`. Only accepted pairs add to the gradients."""

    def _attempt(
        self, pairs: Pairs, dtype: str, parts: int, fixed: int | None = None
    ) -> np.ndarray:
        """Solve in `dtype` with each segment cut into `parts`, by a `fixed` scheme if given."""
        if max(self.points[0] - 1, 1) * max(self.points[1] - 1, 1) * parts**2 > _MOST_CELLS[dtype]:
            raise DataError(
                f"the paths move too far in one step to meet the tolerance: {_RESCALE}"
                if self.accuracy.dyadic_order is None
                else f"dyadic_order {self.accuracy.dyadic_order} is too fine for paths this long"
            )
        tolerance, rounding = float(self.accuracy.tolerance), self._rounding(dtype, pairs)
        attempt = Attempt(fixed or 0, fixed is None, tolerance, rounding)
        verdicts = self.launch(pairs, dtype, parts, attempt)
        if np.count_nonzero(verdicts[ACCEPTED]) == len(pairs.xs):
            values = 1 + verdicts[RISE]
        else:
            for choice in range(1, HIGHEST + 1):
                if len(some := np.flatnonzero(verdicts[NEEDED] == choice)):
                    higher = attempt._replace(choice=choice)
                    verdicts[:, some] = self.launch(pairs.only(some), dtype, parts, higher)
            values = 1 + verdicts[RISE]
            if len(missed := np.flatnonzero(verdicts[ACCEPTED] == 0)):
                verdict = Verdict(*verdicts[:, missed])
                values[missed] = self._retry(pairs.only(missed), verdict, dtype, parts, fixed)
        widened = dtype == "float64" != self.accuracy.dtype
        if widened and largest(values) > _LARGEST_SINGLE:
            raise self._overflow()
        return values

    def _retry(
        self, pairs: Pairs, verdict: Verdict, dtype: str, parts: int, fixed: int | None
    ) -> np.ndarray:
        """Solve the pairs that missed in float64, each at the refinement that it seems to need."""
        values, resolved = 1 + verdict.rise, verdict.reach <= LONGEST_REACH
        if dtype == "float32":  # which may have overflowed, so that only its reach can be trusted
            if resolved.all():
                return self._attempt(pairs, "float64", parts, fixed)
            factor = np.ones(len(values))
        elif not np.isfinite(values[resolved]).all():
            raise self._overflow()
        elif not (verdict.rounding[resolved] < _HOPELESS).all():
            raise self._cancellation()
        else:
            with np.errstate(all="ignore"):
                excess = verdict.truncation / self.accuracy.tolerance
                factor = np.fmin(excess ** (1 / (2 * max(MODES))), _BOLDEST_REFINEMENT)
        finer = _refinements(parts, np.where(resolved, factor, verdict.reach / LONGEST_REACH))
        for refinement in np.unique(finer)[::-1].tolist():
            group = np.flatnonzero(finer == refinement)
            # Fine grids are slow, so one pair goes first and shows if the case is hopeless.
            for some in filter(
                len, np.split(group, [1] if refinement > _BOLDEST_REFINEMENT else [])
            ):
                if dtype == "float64" and refinement == parts:
                    values[some] = self._confirm(pairs.only(some), parts)
                else:
                    values[some] = self._attempt(pairs.only(some), "float64", refinement, fixed)
        return values

    def _confirm(self, pairs: Pairs, parts: int) -> np.ndarray:
        """Solve pairs that the estimates cannot vouch for on two finer grids, which must agree."""
        parts += 1 + parts // 4
        first = self._attempt(pairs._replace(weights=None), "float64", parts, HIGHEST)
        second = self._attempt(pairs, "float64", parts + 1, HIGHEST)
        if (_MARGIN * abs(second - first) > self.accuracy.tolerance * abs(second).clip(1)).any():
            raise self._cancellation()
        return second

    def _single_suffices(self, pairs: Pairs) -> bool:
        if pairs.weights is not None and self.accuracy.dtype == "float64":
            exponents = np.frexp(pairs.weights)[1]
            if largest(exponents) > _SAFE_EXPONENT:
                return False
        return 2 * self._rounding("float32", pairs) <= self.accuracy.tolerance

    def _rounding(self, dtype: str, pairs: Pairs) -> float:
        return rounding_error(dtype, max(self.points), self.extent, pairs.weights is not None)

    def _cancellation(self) -> DataError:
        return DataError(
            f"the signature kernel loses too many digits to meet a tolerance of "
            f"{self.accuracy.tolerance:g}: raise the tolerance, or {_RESCALE}"
        )

    def _overflow(self) -> DataError:
        return DataError(f"the signature kernel overflows {self.accuracy.dtype}: {_RESCALE}")


def _refinements(parts: int, factor: np.ndarray) -> np.ndarray:
    """`parts` times each factor above 1, rounded up to thirds of a doubling to keep lanes full."""
    factor = np.fmin(factor, 1e6)  # far past any grid that fits, even for NaN
    thirds = np.ceil(3 * np.log2(1.02 * parts * factor.clip(1)))  # with a little to spare
    return np.where(factor > 1, np.ceil(2 ** (thirds / 3)), parts).astype(int)
