"""Pairs on the CPU."""

import numpy as np

from marketloom.signature.cpu import blocks, layout
from marketloom.signature.pairs import GIVEN, Limits, Pairs, PairSolver


class CpuSolver(PairSolver):
    def _run(self, pairs: Pairs, dtype: type, parts: int, limits: Limits) -> np.ndarray:
        xs, ys, weights = pairs
        channels = 0 if self.kind == GIVEN else self.x.shape[2]
        itemsize, gradient = np.dtype(dtype).itemsize, weights is not None
        at = layout.plan(len(xs), *self._points, channels, itemsize, parts, gradient)
        results = np.zeros((5, len(xs)))
        blocks.solve_pairs(
            *(layout.workspace(at, dtype), at, self.kind, limits, self.x, self.y, xs, ys),
            *(results, weights, self.x_gradient, self.y_gradient),
        )
        return results
