"""One step of the game (Goodfellow et al., 2014), with the generator's non-saturating loss.

The generator also lowers the energy distance between real and generated days in the discriminator's
features, a form of feature matching (Salimans et al., 2016). The plain game alone circles.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from marketloom.neural.gan.networks import Networks
from marketloom.neural.optimiser import Optimiser

_BATCH = 32
_RATE, _BETAS = 1e-3, (0.5, 0.99)
_DECAY = {"generator": 0.0, "discriminator": 0.5}
_MATCHING = 4.0


class Game:
    """Both networks, their optimisers, and the (day, channel, bar) real days."""

    def __init__(self, networks: Networks, real: np.ndarray) -> None:
        self.networks, self.real = networks, torch.from_numpy(real).to(networks.device)
        self.optimisers = {
            name: Optimiser(
                [(weight, decay) for weight in getattr(networks, name).parameters()], _RATE, _BETAS
            )
            for name, decay in _DECAY.items()
        }

    def step(self, random: np.random.Generator) -> float:
        """Returns the discriminator's loss, which is 2 log 2 when it cannot tell."""
        discriminator = self.networks.discriminator
        real = self.real[random.integers(len(self.real), size=_BATCH)]
        # The generator treats rises and falls alike, so the discriminator must too.
        real[: _BATCH // 2, 0] *= -1
        generated = self.networks.generate(_BATCH, random)
        # A few hundred whole days are soon learnt by heart; their halves are not.
        length = real.shape[2] // 2
        first = int(np.clip(random.integers(2 * length) - length // 2, 0, real.shape[2] - length))
        part = slice(first, first + length)

        features = discriminator.features(torch.cat([real, generated.detach()]), part)
        of_real, of_generated = discriminator.head(features).split(_BATCH)
        mistaken = (softplus(-of_real) + softplus(of_generated)).mean()
        loss = self.optimisers["discriminator"].descend(mistaken)

        with torch.no_grad():
            target = discriminator.features(real, part)
        own = discriminator.features(generated, part)
        fooled = softplus(-discriminator.head(own)).mean()
        self.optimisers["generator"].descend(fooled + _MATCHING * _gap(own, target))
        return loss


def _gap(own: Tensor, target: Tensor) -> Tensor:
    """The energy distance between two batches, less a constant, in the target's deviations."""
    unit = (target.var(dim=0) + 0.01 * target.var(dim=0).mean()).sqrt() * target.shape[1] ** 0.5
    own, target = own / unit, target / unit
    return 2 * torch.cdist(own, target).mean() - torch.pdist(own).mean()
