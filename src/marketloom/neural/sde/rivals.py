"""The two losses that the paper compares its own with, on the same generator.

Both see the path of (time, price), each price divided by the real spread of its last value.
"""

import numpy as np
import torch
from torch import Tensor, nn

from marketloom.neural.optimiser import Optimiser
from marketloom.signature import add_basepoint, add_time
from marketloom.signature.arrays import like

_MOST_TERMS = 4000
_CRITIC_RATE, _CRITIC_BETAS = 0.01, (0.5, 0.9)
# The factor that brings SiLU's greatest slope down to 1.
_LIPSCHITZ_SILU = 0.909


def as_paths(moves: Tensor, spread: np.ndarray) -> Tensor:
    """(path, point, 1 + channel) from (step, channel, path) moves and each channel's spread."""
    return add_time(add_basepoint(moves.cumsum(0).permute(2, 0, 1) / like(spread, moves)))


class TruncatedSignature(nn.Module):
    """The squared distance between mean signatures, up to level 5 (less for many assets)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.level = int(np.clip(np.log(_MOST_TERMS) / np.log(channels), 2, 5))

    def forward(self, generated: Tensor, real: Tensor) -> Tensor:
        from pysiglib.torch_api import sig

        # pySigLib needs a package of its own for CUDA.
        ours, theirs = (sig(x.cpu().contiguous(), self.level).mean(0) for x in (generated, real))
        return (ours - theirs).square().sum().to(real.device)


class Critic(nn.Module):
    """The SDE-GAN's Neural CDE (Kidger, Foster, Li, Oberhauser and Lyons, 2021).

    dH = F(t, H) dx, and the score is linear in the last H. Calling it gives the generator's loss,
    after a step of the critic's own, whose weights are clipped to keep it Lipschitz.
    """

    def __init__(self, channels: int, size: int = 16) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.randn(size))
        self.inner, self.outer = nn.Linear(1 + size, size), nn.Linear(size, size * channels)
        self.readout = nn.Linear(size, 1, bias=False)
        self.optimiser = Optimiser([(w, 0) for w in self.parameters()], _CRITIC_RATE, _CRITIC_BETAS)

    def forward(self, generated: Tensor, real: Tensor) -> Tensor:
        both = self.scores(torch.cat([generated.detach(), real]))
        fake, true = both[: len(generated)].mean(), both[len(generated) :].mean()
        self.optimiser.descend(true - fake)
        with torch.no_grad():
            for layer in (self.inner, self.outer, self.readout):
                layer.weight.clamp_(-1 / layer.in_features**0.5, 1 / layer.in_features**0.5)
        return self.scores(generated).mean() - true.detach()

    def scores(self, paths: Tensor) -> Tensor:
        """One number for each path."""
        state = self.start.expand(len(paths), -1)
        times, changes = paths[:, :-1, :1].unbind(1), paths.diff(dim=1).unbind(1)
        for time, change in zip(times, changes, strict=True):
            hidden = _LIPSCHITZ_SILU * nn.functional.silu(self.inner(torch.cat([time, state], 1)))
            field = self.outer(hidden).tanh().unflatten(1, (len(self.start), -1))
            state = state + (field * change[:, None]).sum(2)
        return self.readout(state)


RIVALS = {"truncated": TruncatedSignature, "gan": Critic}
