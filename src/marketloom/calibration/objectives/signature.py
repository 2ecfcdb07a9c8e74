"""The signature-kernel score (Issa, Horvath, Lemercier and Salvi, 2023) of a day's details.

Each detail becomes one channel of a path, its running sum, so the path's end holds the whole day's
statistics and its course holds their shape through the day. Scaling decides what the kernel sees:

- The real days' mean is removed, and the ends are whitened, so that no direction drowns another.
- Large departures are compressed by asinh. The score still slopes toward the data from far away,
  but a detail that the model cannot match loses its pull on the ones that it can.
- Volatility and volume count in units of at most 5%, however much real days vary, so a model that
  cannot match everything matches those first.

Every step is one to one, so the score stays proper for the law of the details.
"""

import numpy as np

from marketloom.calibration.objectives.base import FINEST, Objective
from marketloom.calibration.objectives.details import STRETCHES, Details
from marketloom.core.paths import Paths
from marketloom.signature import add_basepoint, add_time, gram
from marketloom.signature.scaling import Scaling, Whitening

_HEADLINE_UNIT = 0.05
_LINEAR_UP_TO = 2.0
_LENGTH = 0.4
_COURSE_WEIGHT = 0.5


class SignatureScore(Objective):
    title = "signature-kernel score"

    def __init__(self, real: Paths, finest: float = FINEST) -> None:
        self._details = Details.of(real)
        ends, courses = self._parts(real)
        self._whiten = Whitening.fit(ends, finest)
        spread = self._whiten.scaling.spread
        self._scale_course = Scaling.fit(courses, finest=spread, points="pooled")
        headline = np.isin(list(self._details(real[:1])), self._details.headline)
        self._weights = np.maximum(headline * spread / _HEADLINE_UNIT, 1)
        super().__init__(real)

    def features(self, paths: Paths) -> np.ndarray:
        ends, courses = self._parts(paths)
        ends = self._weights * _compressed(self._whiten(ends))
        courses = _compressed(self._scale_course(courses))
        courses -= courses.mean(axis=1, keepdims=True)
        steps = ends[:, None] / STRETCHES + _COURSE_WEIGHT * courses / STRETCHES**0.5
        steps *= _LENGTH / np.linalg.norm(self._weights)
        return add_time(add_basepoint(steps.cumsum(axis=1)))

    def kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return gram(a, b)

    def _parts(self, paths: Paths) -> tuple[np.ndarray, np.ndarray]:
        """(path, detail) means, and (path, stretch, detail) departures from them."""
        details = np.stack(list(self._details(paths).values()), axis=2)
        ends = details.mean(axis=1)
        return ends, details - ends[:, None]


def _compressed(values: np.ndarray) -> np.ndarray:
    return _LINEAR_UP_TO * np.arcsinh(values / _LINEAR_UP_TO)
