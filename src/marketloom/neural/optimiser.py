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
        self.means = _state(map(torch.zeros_like, self.weights))
        self.squares = _state(map(torch.zeros_like, self.weights))
        self.steps = _state(torch.zeros((), device=weight.device) for weight in self.weights)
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
            row
            for row, weight in enumerate(self.weights)
            if self.decays[row] == decay and weight.grad is not None
        ]
        adamw(
            params=[self.weights[row] for row in rows],
            grads=[self.weights[row].grad for row in rows],
            exp_avgs=[self.means[row] for row in rows],
            exp_avg_sqs=[self.squares[row] for row in rows],
            max_exp_avg_sqs=[],
            state_steps=[self.steps[row] for row in rows],
            lr=self.rate * self.rate_share,
            weight_decay=decay,
            beta1=self.betas[0],
            beta2=self.betas[1],
            eps=1e-8,
            fused=True,
            amsgrad=False,
            maximize=False,
        )


def _state(tensors: Iterable[Tensor]) -> nn.ParameterList:
    return nn.ParameterList(nn.Parameter(tensor, requires_grad=False) for tensor in tensors)
