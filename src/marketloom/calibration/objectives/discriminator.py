"""Equation 1 of the MAS-GAN paper: the mean probability of being real that a discriminator D gives.

It is not a proper score. It rewards whatever D likes best, which need not be the law of the data,
and the real days enter only through their scale. For the search's kernel surrogate, each real day
counts as a perfect 1 under a linear kernel: (1 - mean D)^2 has the same lowest point as 1 - mean D.
"""

from pathlib import Path

import numpy as np

from marketloom.calibration.objectives.base import Objective
from marketloom.core.paths import Paths
from marketloom.neural.gan import Critic


class MeanDiscriminator(Objective):
    title = "mean discriminator score"
    needs_gan = True

    def __init__(self, real: Paths, gan: Path, device: str = "cpu") -> None:
        self._critic = Critic(gan, real, device)
        self.real = np.ones((len(real), 1))

    def features(self, paths: Paths) -> np.ndarray:
        return self._critic(paths)[1][:, None]

    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.outer(a, b)

    def scores(self, simulated: Paths) -> np.ndarray:
        return np.full(len(self.real), 1 - self.features(simulated).mean())
