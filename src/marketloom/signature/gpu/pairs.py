"""Pairs on a GPU. Paths, grids and gradients stay there; a few numbers for each pair come back."""

import numpy as np
import torch

from marketloom.signature.accuracy import SCHEMES
from marketloom.signature.gpu import blocks, cells, layout
from marketloom.signature.pairs import ACCEPTED, ADAPTIVE, GIVEN, Limits, Pairs, PairSolver

_NEEDED = ACCEPTED + 1


class GpuSolver(PairSolver):
    def _run(self, pairs: Pairs, dtype: type, parts: int, limits: Limits) -> np.ndarray:
        # A launch for each order: one kernel for all would take the registers of the highest.
        first = max(limits[0], 0)
        results = self._launch(pairs, dtype, parts, limits, first)
        for choice in range(first + 1, len(SCHEMES)):
            if len(some := np.flatnonzero(results[_NEEDED] == choice)):
                results[:, some] = self._launch(pairs.only(some), dtype, parts, limits, choice)
        return results[:_NEEDED]

    def _launch(
        self, pairs: Pairs, dtype: type, parts: int, limits: Limits, choice: int
    ) -> np.ndarray:
        (xs, ys, weights), (scheme, tolerance, rounding) = pairs, limits
        precision, gradient = getattr(torch, dtype.__name__), weights is not None
        count, device = len(xs), self.x.device
        at, warps = layout.plan(
            count, self._points, parts, precision.itemsize, SCHEMES[choice], gradient
        )
        x, y = (
            (paths if self.kind == GIVEN else paths.mT).to(precision).contiguous()
            for paths in (self.x, self.y)
        )
        results = self.x.new_empty((_NEEDED + 1, count))
        # An argument that is never read still needs a pointer.
        shares = torch.as_tensor(weights, dtype=torch.float64).to(device) if gradient else results
        gradients = self.x_gradient, self.y_gradient
        with torch.cuda.device_of(x):
            blocks.solve_pairs[warps,](
                *(x.new_empty(warps * at.size), x, y, torch.tensor(np.stack([xs, ys])).to(device)),
                *(shares, results, *(target if len(target) else results for target in gradients)),
                *(tolerance, float(rounding), count, *self._points, self.x.shape[2]),
                *(*map(len, gradients), parts, *at),
                KIND=self.kind,
                **cells.compiled_in(choice, scheme == ADAPTIVE, gradient),
                num_warps=1,
            )
        return results.numpy(force=True)
