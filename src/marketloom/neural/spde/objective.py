"""The signature-kernel score of generated fields, given each real window's first field and events.

As in the paper, the kernel sees a running sum of the field over time. Here the linear model's
forecast is subtracted first: it depends only on what is given, so the score stays proper, and it
would otherwise fill the kernel with what all the samples share. The sums are scaled once, on real
windows, so that their features under the static kernel end about one lengthscale from the origin.
"""

import numpy as np
import torch
from torch import Tensor

from marketloom.core.errors import SettingError
from marketloom.signature import CEXP, ID, SQR, score

KERNELS = ("id", "sqr", "cexp")
_TOLERANCE = 1e-2
_MOST_POINTS = 32
import os

MODE = os.environ.get("MODE", "sum")
SIZE = float(os.environ.get("SIZE", 1))


class Objective:
    """Fields are (time, position, window) scores, and `events` have one time fewer."""

    def __init__(self, kernel: str, linear: dict[str, Tensor], real: Tensor, events: Tensor):
        if kernel not in KERNELS:
            raise SettingError(f"--kernel must be one of {', '.join(KERNELS)}, not {kernel!r}")
        self.step, self.offset = linear["fixed_step"], linear["fixed_offset"]
        ends = self._sums(real[..., None], self._forecast(real[0], events), events)[:, 0, -1]
        spread = ends.square().mean(0).sqrt()
        self.unit = spread.clamp(min=0.1 * spread.max().item() + 1e-9) * len(spread) ** 0.5
        ends = ends / self.unit
        self.static = {
            "id": ID(SIZE),
            "sqr": SQR(2**0.5, 2**0.5 * _norm(ends**2)),
            "cexp": CEXP(2**0.5 * _norm(CEXP().features(ends, torch.zeros_like(ends)))),
        }[kernel]

    def __call__(self, generated: Tensor, real: Tensor, events: Tensor) -> Tensor:
        """`generated` has a last axis of samples."""
        forecast = self._forecast(real[0], events)
        x, y = (
            self._sums(each, forecast, events) / self.unit for each in (generated, real[..., None])
        )
        return score(x, y, self.static, tolerance=_TOLERANCE)

    def _forecast(self, first: Tensor, events: Tensor) -> Tensor:
        fields = [first]
        for event in events:
            fields.append(torch.where(event, self.step @ fields[-1] + self.offset, fields[-1]))
        return torch.stack(fields)

    def _sums(self, fields: Tensor, forecast: Tensor, events) -> Tensor:
        """(window, sample, time, position) running sums, at no more than `_MOST_POINTS` times."""
        kept = np.unique(np.linspace(0, len(fields) - 1, _MOST_POINTS).round().astype(int))
        d = fields - forecast[..., None]
        if MODE == "inn":
            e = (d[1:] - torch.einsum("xy,tyws->txws", self.step, d[:-1])) * events[..., None]
            d = torch.cat([d[:1], e])
        return d.cumsum(0)[kept].permute(2, 3, 0, 1)


def _norm(vectors: Tensor) -> float:
    return max(vectors.square().sum(-1).mean().sqrt().item(), 1e-9)
