"""The solver's results as a Torch operation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd.function import once_differentiable

from marketloom.signature.arrays import Array


class WithGradient(torch.autograd.Function):
    """Values that were computed outside Torch, as one step from `sources`.

    `pull_back` takes the values' weights, and gives a gradient for each source that needs one.
    """

    @staticmethod
    def forward(
        ctx: Any,
        values: np.ndarray,
        device: torch.device,
        pull_back: Callable[[torch.Tensor], Sequence[Array]],
        *sources: Array,
    ) -> torch.Tensor:
        ctx.pull_back, ctx.sources = pull_back, sources
        return torch.from_numpy(values).to(device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        each = zip(ctx.pull_back(weights), ctx.sources, ctx.needs_input_grad[3:], strict=True)
        gradients = [
            torch.as_tensor(gradient.reshape(source.shape), device=source.device)
            if needed
            else None
            for gradient, source, needed in each
        ]
        return None, None, None, *gradients
