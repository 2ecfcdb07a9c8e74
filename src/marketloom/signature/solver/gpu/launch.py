"""Pairs on a GPU. Paths, grids and gradients stay there; a few numbers for each pair come back."""

import numpy as np
import torch

from marketloom.signature.solver.accuracy import SCHEMES, Verdict
from marketloom.signature.solver.forms import GIVEN
from marketloom.signature.solver.gpu import blocks, cells, layout
from marketloom.signature.solver.pairs import Attempt, Pairs, PairSolver


class GpuSolver(PairSolver):
    def launch(self, pairs: Pairs, dtype: str, parts: int, attempt: Attempt) -> np.ndarray:
        """Only the chosen order: one kernel for all would take the registers of the highest."""
        (xs, ys, weights), (choice, adaptive, tolerance, rounding) = pairs, attempt
        precision, gradient = getattr(torch, dtype), weights is not None
        count, device = len(xs), self.x.device
        at, warps = layout.plan(
            count, self.points, parts, precision.itemsize, SCHEMES[choice], gradient
        )
        x, y = (
            (paths if self.form == GIVEN else paths.mT).to(precision).contiguous()
            for paths in (self.x, self.y)
        )
        verdicts = self.x.new_empty((len(Verdict._fields), count))
        # An argument that is never read still needs a pointer.
        shares = torch.as_tensor(weights, dtype=torch.float64).to(device) if gradient else verdicts
        gradients = self.x_gradient, self.y_gradient
        with torch.cuda.device_of(x):
            blocks.solve_pairs[warps,](
                *(x.new_empty(warps * at.size), x, y, torch.tensor(np.stack([xs, ys])).to(device)),
                *(shares, verdicts, *(each if len(each) else verdicts for each in gradients)),
                *(tolerance, float(rounding), count, *self.points, self.x.shape[2]),
                *(*map(len, gradients), parts, *at),
                **cells.of_form(self.form),
                **cells.of_scheme(choice, gradient),
                ADAPTIVE=adaptive,
                num_warps=1,
            )
        return verdicts.numpy(force=True)
