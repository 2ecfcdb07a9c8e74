"""An objective is a kernel score. For simulated paths x and one real path y,

    score = mean over i != j of k(x_i, x_j)  -  2 mean over i of k(x_i, y),

which is unbiased however few the x, and lowest in expectation when x has the law of y, as far as k
can tell laws apart. Keeping one score for each real path is what lets dates be resampled.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from marketloom.core.paths import Paths

# No statistic is taken to vary between real paths by less than this.
FINEST = 0.001


class Objective(ABC):
    """Fitted to the real paths once, which freezes its scaling. It must pickle, to reach workers.

    A subclass with `needs_gan` takes the GAN's folder after the real paths.

    Attributes:
        real: the features of the real paths.
    """

    title: ClassVar[str]
    needs_gan: ClassVar[bool] = False

    def __init__(self, real: Paths) -> None:
        self.real = self.features(real)

    @abstractmethod
    def features(self, paths: Paths) -> np.ndarray:
        """What the kernel sees of each path, as (path, ...)."""

    @abstractmethod
    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The matrix of k between two sets of features. Minus a distance will do."""

    def scores(self, simulated: Paths) -> np.ndarray:
        """The score of the simulated paths against each real one. Lower is better."""
        features, count = self.features(simulated), len(simulated)
        within = self.kernel(features, features)
        spread = (within.sum() - within.trace()) / (count * (count - 1))
        return spread - 2 * self.kernel(features, self.real).mean(axis=0)
