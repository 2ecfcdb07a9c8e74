"""What drives the SDE: its steps, its inputs and its noise.

The noise is Brownian motion and, with jumps, compensated compound Poisson processes at three fixed
rates, all of unit variance per step. A rate has no pathwise gradient, but the loadings do, so the
network chooses the frequency of jumps by choosing among them.
"""

from dataclasses import dataclass

import numpy as np

JUMP_RATES = (0.1, 0.01, 0.001)


def jump_columns(assets: int) -> int:
    """At each rate, a normal jump for each asset and one of fixed size, which gives skew."""
    return len(JUMP_RATES) * (assets + 1)


@dataclass(frozen=True)
class Drive:
    """The noise of a step follows from `key` and the step's number, so none is stored.

    Attributes:
        durations: (step, path or 1), in the data's steps.
        signals: (step + 1, input, path or 1), the network's inputs at each point.
        brownian: the number of Brownian motions.
        jumping: the number of assets that jump, or 0.
        taped: whether a reverse pass will follow.
    """

    key: int
    paths: int
    durations: np.ndarray
    signals: np.ndarray
    brownian: int
    jumping: int = 0
    taped: bool = False

    @property
    def steps(self) -> int:
        return len(self.durations)

    def inputs(self, point: int) -> np.ndarray:
        """(input, path) values of the network's inputs."""
        return np.repeat(self.signals[point], self.paths // self.signals.shape[2], axis=1)

    def noise(self, step: int) -> np.ndarray:
        """(noise, path) increments."""
        random = np.random.default_rng([self.key, step])
        duration = self.durations[step].astype(np.float32)
        parts = [random.standard_normal((self.brownian, self.paths), np.float32) * duration**0.5]
        for rate in JUMP_RATES if self.jumping else ():
            count = random.poisson(rate * duration, (1, self.paths))
            sizes = random.standard_normal((self.jumping, self.paths))
            parts += [sizes * np.sqrt(count / rate), (count - rate * duration) / rate**0.5]
        return np.concatenate(parts)
