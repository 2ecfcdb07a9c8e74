"""A model that costs nothing: steps of size `sigma` that follow the last by `phi`."""

from dataclasses import dataclass

import numpy as np

from marketloom.calibration import Parameter, Space, Trials, make_objective
from marketloom.core.paths import Paths

TRUTH = {"sigma": 2.0, "phi": -0.3}
RANGES = {"sigma": (0.2, 20.0), "phi": (-0.9, 0.9)}


@dataclass
class Walk:
    sigma: float = TRUTH["sigma"]
    phi: float = TRUTH["phi"]
    idle: float = 0.0

    def sample(self, n, *, seed, start=0):
        shocks = np.random.default_rng(seed).standard_normal((start + n, 97))[start:]
        steps = self.sigma * (shocks[:, 1:] + self.phi * shocks[:, :-1])
        values = np.c_[np.zeros(n), steps.cumsum(axis=1)]
        return Paths(values[..., None], np.arange(97), ("x",))


def trials_of(build=Walk, ranges=RANGES, real=None, objective="signature", seed=0, **options):
    real = Walk().sample(48, seed=seed) if real is None else real
    space = Space([Parameter.of(*item) for item in ranges.items()])
    return Trials(build, space, real, make_objective(objective, real), seed=seed, **options)
