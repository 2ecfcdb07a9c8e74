"""The method of simulated moments: the distance between mean stylised facts, weighted by the
inverse of their covariance between real days. Up to a constant, that is a linear kernel's score.
"""

import numpy as np

from marketloom.calibration.objectives.base import FINEST, Objective
from marketloom.calibration.objectives.details import Details
from marketloom.core.days import are_days
from marketloom.core.paths import Paths
from marketloom.realism import DAY_FACTS, day_facts, fact_matrix
from marketloom.signature.scaling import Whitening


class SimulatedMoments(Objective):
    title = "method of simulated moments"

    def __init__(self, real: Paths) -> None:
        self._details = None if are_days(real) else Details.of(real)
        self._whiten = Whitening.fit(self._moments(real), FINEST)
        super().__init__(real)

    def features(self, paths: Paths) -> np.ndarray:
        return self._whiten(self._moments(paths))

    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ai,bi->ab", a, b)

    def _moments(self, paths: Paths) -> np.ndarray:
        if self._details is None:
            return fact_matrix(day_facts(paths), DAY_FACTS)
        return np.stack([rows.mean(axis=1) for rows in self._details(paths).values()], axis=1)
