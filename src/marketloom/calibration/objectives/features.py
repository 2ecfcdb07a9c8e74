"""The energy score (Gneiting and Raftery, 2007) on a discriminator's features of each day.

Its kernel is minus the distance between features, which makes it strictly proper for their law.
The features are whitened on the real days, or the many that follow volume would drown the rest.
"""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from marketloom.calibration.objectives.base import FINEST, Objective
from marketloom.core.paths import Paths
from marketloom.neural.gan import Critic
from marketloom.signature.scaling import Whitening


class FeatureEnergy(Objective):
    title = "energy score on a discriminator's features"
    needs_gan = True

    def __init__(self, real: Paths, gan: Path, device: str = "cpu") -> None:
        self._critic = Critic(gan, real, device)
        self._whiten = Whitening.fit(self._critic(real)[0], FINEST)
        super().__init__(real)

    def features(self, paths: Paths) -> np.ndarray:
        return self._whiten(self._critic(paths)[0])

    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return -cdist(a, b) / a.shape[1] ** 0.5
