"""AdamW (Loshchilov and Hutter, 2019), with each gradient cut to twice its usual norm.

The update is Torch's own. Torch's optimiser class is not used, since making one imports the whole
compiler, and since state that lives in a module goes into a checkpoint like any other.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_MOST_TIMES_USUAL = 2
_NEWEST_NORM_SHARE = 0.05


class Diverged(ArithmeticError):
    """A loss, gradient or sample is not finite."""


class Optimiser(nn.Module):
    """Trains each of `weights` with its own weight decay, at `rate_share` times `rate`."""

    usual_norm: Tensor

    def __init__(
        self,
        weights: Iterable[tuple[Tensor, float]],
        rate: float,
        betas: tuple[float, float] = (0.9, 0.99),
    ) -> None:
        super().__init__()
        trained = [(weight, decay) for weight, decay in weights if weight.requires_grad]
        self.weights, self.decays = zip(*trained, strict=True)
        self.rate, self.rate_share, self.betas = rate, 1.0, betas
        self.moments = nn.ModuleList(map(_Moments, self.weights))
        self.register_buffer("usual_norm", torch.tensor(np.inf))

    def descend(self, loss: Tensor) -> float:
        """Take one step down `loss`, and return it."""
        for weight in self.weights:
            weight.grad = None
        loss.backward(inputs=self.weights)
        usual = self.usual_norm.item()
        norm = nn.utils.clip_grad_norm_(self.weights, _MOST_TIMES_USUAL * usual).item() + 1e-12
        if not np.isfinite(norm):
            raise Diverged("the gradient is not finite")
        share = _NEWEST_NORM_SHARE if np.isfinite(usual) else 1
        self.usual_norm.fill_(usual ** (1 - share) * norm**share)
        for decay in set(self.decays):
            self._update(decay)
        return loss.item()

    @torch.no_grad()
    def _update(self, decay: float) -> None:
        rows = [
            (weight, weight.grad, moments.mean, moments.square, moments.steps)
            for weight, own, moments in zip(self.weights, self.decays, self.moments, strict=True)
            if own == decay and weight.grad is not None
        ]
        weights, gradients, means, squares, steps = ([row[n] for row in rows] for n in range(5))
        adamw(
            *(weights, gradients, means, squares, [], steps),
            lr=self.rate * self.rate_share,
            weight_decay=decay,
            beta1=self.betas[0],
            beta2=self.betas[1],
            eps=1e-8,
            fused=True,
            amsgrad=False,
            maximize=False,
        )


class _Moments(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros_like(weight))
        self.register_buffer("square", torch.zeros_like(weight))
        self.register_buffer("steps", torch.zeros((), device=weight.device))
