"""Solve a list of pairs to the tolerance: those that miss it go again, wider and finer."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.signature.accuracy import LONGEST_REACH, MODES, Accuracy, rounding_error
from marketloom.signature.arrays import Array

LINEAR, GAUSSIAN, GIVEN = range(3)  # <a, b>, exp(-|a - b|^2), or a grid that the caller computed
VALUE, REACH, TRUNCATION, ROUNDING, ACCEPTED = range(5)  # the rows of the results
ADAPTIVE, HIGHEST, FINITE_DIFFERENCES = -1, len(MODES) - 1, len(MODES)  # as `SCHEMES` orders them

UNWANTED = np.empty((0, 0, 0))

_LARGEST_GRID_BYTES = 2**29
_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_HOPELESS = 1e3  # an estimate of rounding error that no second solve will disprove
_MARGIN = 20  # two wrong values seldom agree this much better than either is right
_RESCALE = "divide the paths by a constant, widen the lengthscale or use Lift.fit"


Limits = tuple[int, float, float]  # the scheme and, if ADAPTIVE, the tolerance and rounding error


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

    For the `kind` GIVEN, x holds each pair's static kernel. `extent` is as in `rounding_error`.
    The paths and gradients are the back end's own arrays; all the rest is NumPy.
    """

    kind: int
    accuracy: Accuracy
    extent: float
    x: Array
    y: Array
    x_gradient: Array
    y_gradient: Array

    def solve(self, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """k(x[xs], y[ys]). The gradients gain that of its sum with `weights`."""
        accuracy = self.accuracy
        rounding = self._rounding(np.float32, weights)
        single = accuracy.dtype == "float32" and 2 * rounding <= accuracy.tolerance
        dtype = np.float32 if single else np.float64
        pairs = Pairs(xs, ys, weights)
        if accuracy.dyadic_order is None:
            return self._attempt(pairs, dtype, 1, ADAPTIVE)
        return self._attempt(pairs, dtype, 2**accuracy.dyadic_order, FINITE_DIFFERENCES)

    @abstractmethod
    def _run(self, pairs: Pairs, dtype: type, parts: int, limits: Limits) -> np.ndarray:
        """The (result, pair) table of one attempt. Only accepted pairs add to the gradients."""

    def _attempt(self, pairs: Pairs, dtype: type, parts: int, scheme: int) -> np.ndarray:
        """Solve in `dtype`, with each segment cut into `parts`."""
        itemsize = np.dtype(dtype).itemsize
        if math.prod(max(n - 1, 1) * parts for n in self._points) * itemsize > _LARGEST_GRID_BYTES:
            raise DataError(
                f"the paths move too far in one step to meet the tolerance: {_RESCALE}"
                if self.accuracy.dyadic_order is None
                else f"dyadic_order {self.accuracy.dyadic_order} is too fine for paths this long"
            )
        limits = scheme, float(self.accuracy.tolerance), self._rounding(dtype, pairs.weights)
        results = self._run(pairs, dtype, parts, limits)
        values = results[VALUE].copy()
        if not results[ACCEPTED].all():
            missed = np.flatnonzero(results[ACCEPTED] == 0)
            values[missed] = self._retry(
                pairs.only(missed), results[:, missed], dtype, parts, scheme
            )
        if (
            itemsize == 8
            and self.accuracy.dtype == "float32"
            and abs(values).max() > _LARGEST_SINGLE
        ):
            raise self._overflow()
        return values

    def _retry(
        self, pairs: Pairs, results: np.ndarray, dtype: type, parts: int, scheme: int
    ) -> np.ndarray:
        """Solve the pairs that missed in float64, each at the refinement that it seems to need."""
        values, reach, truncation, rounding, _ = results
        resolved = reach <= LONGEST_REACH
        if dtype == np.float64 and not np.isfinite(values[resolved]).all():
            raise self._overflow()
        if dtype == np.float64 and not (rounding[resolved] < _HOPELESS).all():
            raise self._cancellation()
        with np.errstate(all="ignore"):
            excess = np.fmin((truncation / self.accuracy.tolerance) ** (0.5 / max(MODES)), 4)
        factor = np.fmin(np.where(resolved, excess, reach / LONGEST_REACH), 1e6)
        # Few distinct refinements keep the lanes full.
        ladder = np.ceil(2 ** (np.ceil(3 * np.log2(1.02 * parts * factor.clip(1))) / 3))
        finer = np.where(factor > 1, ladder, parts).astype(int)
        for refinement in np.unique(finer)[::-1].tolist():
            group = np.flatnonzero(finer == refinement)
            # Fine grids are slow, so one pair goes first and shows if the case is hopeless.
            for some in filter(len, np.split(group, [1] if refinement > 4 else [])):
                if dtype == np.float64 and refinement == parts:
                    values[some] = self._confirm(pairs.only(some), parts)
                else:
                    values[some] = self._attempt(pairs.only(some), np.float64, refinement, scheme)
        return values

    def _confirm(self, pairs: Pairs, parts: int) -> np.ndarray:
        """Solve pairs that the estimates cannot vouch for on two finer grids, which must agree."""
        parts += 1 + parts // 4
        first = self._attempt(pairs._replace(weights=None), np.float64, parts, HIGHEST)
        second = self._attempt(pairs, np.float64, parts + 1, HIGHEST)
        if (_MARGIN * abs(second - first) > self.accuracy.tolerance * abs(second).clip(1)).any():
            raise self._cancellation()
        return second

    @property
    def _points(self) -> tuple[int, int]:
        return self.x.shape[1], self.x.shape[2] if self.kind == GIVEN else self.y.shape[1]

    def _rounding(self, dtype: type, weights: np.ndarray | None) -> float:
        return rounding_error(dtype, max(self._points), self.extent, weights is not None)

    def _cancellation(self) -> DataError:
        return DataError(
            f"the signature kernel loses too many digits to meet a tolerance of "
            f"{self.accuracy.tolerance:g}: raise the tolerance, or {_RESCALE}"
        )

    def _overflow(self) -> DataError:
        return DataError(f"the signature kernel overflows {self.accuracy.dtype}: {_RESCALE}")
