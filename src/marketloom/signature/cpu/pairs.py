"""Solve a list of pairs to the tolerance: those that miss it go again, wider and finer."""

from dataclasses import dataclass

import numpy as np

from marketloom.core.errors import DataError
from marketloom.signature.accuracy import LONGEST_REACH, MODES, Accuracy, rounding_error
from marketloom.signature.cpu import blocks, layout

LARGEST_GRID_BYTES = 2**29
UNWANTED = np.empty((0, 0, 0))

_RESCALE = "divide the paths by a constant, widen the lengthscale or use Lift.fit"


@dataclass
class PairSolver:
    """Solves pairs from `x` and `y`, and adds to the gradients that are not `UNWANTED`.

    `kind` is one of those in `blocks`, and `extent` is as in `rounding_error`.
    """

    kind: int
    accuracy: Accuracy
    extent: float
    x: np.ndarray
    y: np.ndarray
    x_gradient: np.ndarray
    y_gradient: np.ndarray

    def solve(self, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """k(x[xs], y[ys]). The gradients gain that of its sum with `weights`."""
        accuracy = self.accuracy
        rounding = self._rounding(np.float32, weights)
        single = accuracy.dtype == "float32" and 2 * rounding <= accuracy.tolerance
        dtype = np.float32 if single else np.float64
        values = self._attempt(xs, ys, weights, dtype, 2 ** (accuracy.dyadic_order or 0))
        if abs(values).max() > np.finfo(accuracy.dtype).max:
            raise self._overflow()
        return values

    def _attempt(
        self, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray | None, dtype: type, parts: int
    ) -> np.ndarray:
        """Solve in `dtype`, with each segment cut into `parts`."""
        channels = 0 if self.kind == blocks.GIVEN else self.x.shape[2]
        itemsize, gradient = np.dtype(dtype).itemsize, weights is not None
        at = layout.plan(len(xs), *self._points, channels, itemsize, parts, gradient)
        adaptive = self.accuracy.dyadic_order is None
        if at.grid_bytes > LARGEST_GRID_BYTES:
            raise DataError(
                f"the paths move too far in one step to meet the tolerance: {_RESCALE}"
                if adaptive
                else f"dyadic_order {self.accuracy.dyadic_order} is too fine for paths this long"
            )
        limits = float(self.accuracy.tolerance) * adaptive, self._rounding(dtype, weights)
        results = np.zeros((5, len(xs)))
        blocks.solve_pairs(
            *(layout.workspace(at, dtype), at, self.kind, limits, self.x, self.y, xs, ys),
            *(results, weights, self.x_gradient, self.y_gradient),
        )
        values = results[blocks.VALUE]
        if not results[blocks.ACCEPTED].all():
            missed = np.flatnonzero(results[blocks.ACCEPTED] == 0)
            finer = self._refinements(results[:, missed], dtype, parts)
            for refinement in np.unique(finer)[::-1]:
                group = missed[finer == refinement]
                # Fine grids are slow, so one pair goes first and shows if the case is hopeless.
                for again in filter(len, np.split(group, [1] if refinement > 4 else [])):
                    shares = None if weights is None else weights[again]
                    retry = xs[again], ys[again], shares, np.float64, int(refinement)
                    values[again] = self._attempt(*retry)
        return values

    def _refinements(self, results: np.ndarray, dtype: type, parts: int) -> np.ndarray:
        """The refinement to try next, in float64, for each pair that missed."""
        tolerance, reach = self.accuracy.tolerance, results[blocks.REACH]
        resolved = reach <= LONGEST_REACH
        if dtype == np.float64:
            if not np.isfinite(results[blocks.VALUE, resolved]).all():
                raise self._overflow()
            rounding = results[blocks.ROUNDING, resolved].max(initial=0)
            if not rounding <= tolerance:
                raise DataError(
                    f"rounding could cost {rounding:.0e} of the kernel, which is more than the "
                    f"tolerance of {tolerance:g}: raise the tolerance, or {_RESCALE}"
                )
        excess = np.nan_to_num(results[blocks.TRUNCATION] / tolerance, nan=0, posinf=0)
        factor = np.where(
            resolved, np.minimum(excess ** (0.5 / max(MODES)), 4), reach / LONGEST_REACH
        )
        factor = np.nan_to_num(factor, nan=1e6).clip(max=1e6)
        # Few distinct refinements keep the lanes full.
        ladder = np.ceil(2 ** (np.ceil(3 * np.log2(1.02 * parts * factor.clip(1))) / 3))
        return np.where(factor > 1, ladder, parts + (dtype == np.float64) * parts)

    @property
    def _points(self) -> tuple[int, int]:
        return self.x.shape[1], self.x.shape[2] if self.kind == blocks.GIVEN else self.y.shape[1]

    def _rounding(self, dtype: type, weights: np.ndarray | None) -> float:
        return rounding_error(dtype, max(self._points), self.extent, weights is not None)

    def _overflow(self) -> DataError:
        return DataError(f"the signature kernel overflows {self.accuracy.dtype}: {_RESCALE}")
