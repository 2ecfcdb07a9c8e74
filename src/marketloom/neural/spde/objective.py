"""The signature-kernel score of generated fields, given each real window's first field.

As in the paper, the kernel sees running sums over time. One sum is of the field less the linear
model's forecast from the start. Given the start it determines the field, so its score is strictly
proper, but it all but hides how rough the field is. So a second score is added, on the sum of the
sizes of that model's one-step errors, less their usual size. Its static kernel is always ID: one
that smooths across positions would leave the detail between them free to drift in training. Each
sum is scaled once, on real windows, so that its features end about one lengthscale from the origin.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from marketloom.signature import CEXP, ID, SQR, StaticKernel, score
from marketloom.signature.scaling import Scaling

KERNELS = ("id", "sqr", "cexp")
_TOLERANCE = 1e-2
_MOST_POINTS = 32
# No position's spread is taken to be less than this share of the widest.
_FINEST_SHARE = 0.1


class Objective:
    """Fields are (time, position, window) scores. `events` gives the usual rate of events."""

    def __init__(
        self, kernel: str, weights: Mapping[str, Tensor], real: Tensor, events: Tensor
    ) -> None:
        rate = events.float().mean(dim=(0, 2))[:, None]
        self.step = rate * weights["fixed_step"] + torch.diag(1 - rate[:, 0])
        self.offset = (rate * weights["fixed_offset"])[:, 0]
        self.usual = self._errors(_by_window(real[..., None])).mean(dim=(0, 1, 2))
        gaps, errors = self._sums(real[..., None])
        self.views = _view(kernel, gaps[:, 0]), _view("id", errors[:, 0])

    def __call__(self, generated: Tensor, real: Tensor) -> Tensor:
        """`generated` has a last axis of samples."""
        pairs = zip(self.views, self._sums(generated), self._sums(real[..., None]), strict=True)
        scores = [
            score(scale(x), scale(y), static, tolerance=_TOLERANCE)
            for (scale, static), x, y in pairs
        ]
        return torch.stack(scores).sum()

    def _sums(self, fields: Tensor) -> list[Tensor]:
        """The running sums, at no more than `_MOST_POINTS` times."""
        fields = _by_window(fields)
        forecast = [fields[:, :1, 0].detach()]
        for _ in range(fields.shape[2] - 1):
            forecast.append(forecast[-1] @ self.step.T + self.offset)
        gaps = fields - torch.stack(forecast, dim=2)
        terms = gaps[:, :, 1:], self._errors(fields) - self.usual
        kept = np.unique(np.linspace(0, len(forecast) - 1, _MOST_POINTS).round().astype(int))
        return [pad(term, (0, 0, 1, 0)).cumsum(2)[:, :, kept] for term in terms]

    def _errors(self, fields: Tensor) -> Tensor:
        return (fields[:, :, 1:] - fields[:, :, :-1] @ self.step.T - self.offset).abs()


def _by_window(fields: Tensor) -> Tensor:
    """As (window, sample, time, position)."""
    return fields.permute(2, 3, 0, 1)


def _view(kernel: str, real: Tensor) -> tuple[Scaling, StaticKernel]:
    """The scaling and the static kernel for these (window, time, position) sums."""
    fitted = Scaling.fit(real, _FINEST_SHARE * real.std(dim=0).max().item(), points="widest")
    scale = Scaling(fitted.centre, fitted.spread * real.shape[2] ** 0.5)
    ends = scale(real)[:, -1]
    if kernel == "sqr":
        return scale, SQR(2**0.5, 2**0.5 * _norm(ends**2))
    if kernel == "cexp":
        return scale, CEXP(2**0.5 * _norm(CEXP().features(ends, torch.zeros_like(ends))))
    return scale, ID()


def _norm(vectors: Tensor) -> float:
    return max(vectors.square().sum(-1).mean().sqrt().item(), 1e-9)
