"""A smooth stand-in for the score near the best fit, from candidates simulated around it.

A kernel score is |m(z) - m_real|^2 less a constant, where m(z) is the mean, in the kernel's feature
space, of days simulated at z. Regress the candidates' means on a quadratic basis b(z). With A the
least-squares matrix, K the kernel between candidates and c their mean kernel with the real days,

    score(z) = b(z)' A K A' b(z)  -  2 b(z)' A c.

Every simulated day informs the score at every z. The noise of each candidate's mean would add to
the first term, so its estimate from the residuals is taken off. Resampling real dates changes only
c, and resampling the residuals (a wild bootstrap) only A, so neither needs new simulation.
"""

from typing import NamedTuple

import numpy as np

from marketloom.calibration.objectives import Objective

_FULL_QUADRATIC_UP_TO = 6
_ROWS_AT_ONCE = 64


class Region(NamedTuple):
    """The points `centre + axes @ z` for z in [-1, 1] that lie in the unit cube."""

    centre: np.ndarray
    axes: np.ndarray

    def local(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.solve(self.axes, (points - self.centre).T).T

    def points(self, local: np.ndarray) -> np.ndarray:
        return (self.centre + local @ self.axes.T).clip(0, 1)


def term_count(width: int) -> int:
    """The number of terms in the basis for this many parameters."""
    return len(_pairs(width)[0])


class Surrogate:
    """Fitted to the (candidate, day, ...) `features` simulated at `points`."""

    def __init__(
        self, objective: Objective, region: Region, points: np.ndarray, features: np.ndarray
    ) -> None:
        self.region = region
        self._pairs = _pairs(points.shape[1])
        padded = np.c_[np.ones(len(points)), region.local(points)]
        self._basis = padded[:, self._pairs[0]] * padded[:, self._pairs[1]]
        self._solve = np.linalg.pinv(self._basis, rcond=1e-3)
        self._days = features.shape[1]
        self._between, self._real = _kernels(objective, features)
        self._residual = np.eye(len(points)) - self._basis @ self._solve
        self._free = self._residual.diagonal().clip(min=0.05)
        noise = (self._residual @ self._between * self._residual).sum(axis=1) / self._free
        self._noise = self._solve * noise @ self._solve.T

    def best(self) -> np.ndarray:
        """The point of the region with the lowest score."""
        square = self._solve @ self._between @ self._solve.T - self._noise
        linear = self._solve @ self._real.mean(axis=1)
        return self._lowest(square, linear, np.zeros(len(self.region.centre)))

    def resampled(self, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """`best` again for each row of weights of the real paths, with new simulation noise."""
        start, found = self.region.local(self.best()), []
        for row in weights:
            signs = random.choice([-1, 1], len(self._free)) / np.sqrt(self._free)
            flipped = self._solve * signs
            solve = self._solve + flipped - flipped @ self._basis @ self._solve
            square = solve @ self._between @ solve.T - 2 * self._noise
            found.append(self._lowest(square, solve @ (self._real @ row), start))
        return np.array(found)

    def one_day_covariance(self) -> np.ndarray:
        """Of the estimate that one day would give, in local coordinates: the sandwich formula."""
        slopes = self._solve[1 : 1 + len(self.region.centre)]
        curvature = slopes @ self._between @ slopes.T
        simulated = slopes @ self._between @ self._residual * np.sqrt(self._days)
        real = slopes @ (self._real - self._real.mean(axis=1, keepdims=True))
        variance = sum(pull @ pull.T / pull.shape[1] for pull in (simulated, real)) / 2
        # The ridge makes a direction with no effect at all come out as wide, not as undefined.
        ridge = np.eye(len(slopes)) * (1e-9 * curvature.trace() or 1e-9)
        inverse = np.linalg.inv(curvature + ridge)
        return inverse @ (variance + 100 * ridge @ ridge) @ inverse

    def _lowest(self, square: np.ndarray, linear: np.ndarray, start: np.ndarray) -> np.ndarray:
        from scipy.optimize import minimize

        (first, second), (centre, axes) = self._pairs, self.region
        unit = np.abs(square.diagonal()[1:]).max() or 1.0

        def score(local: np.ndarray) -> tuple[float, np.ndarray]:
            padded = np.concatenate([[1.0], local])
            basis = padded[first] * padded[second]
            pull = 2 * (square @ basis - linear) / unit
            slope = np.bincount(first, pull * padded[second], len(padded))
            slope += np.bincount(second, pull * padded[first])
            return basis @ (pull / 2 - linear / unit), slope[1:]

        sides, room = np.r_[axes, -axes], np.r_[centre, 1 - centre]
        in_cube = {"type": "ineq", "fun": lambda z: room + sides @ z, "jac": lambda _: sides}
        bounds = [(-1, 1)] * len(start)
        found = minimize(
            score, start, jac=True, method="SLSQP", bounds=bounds, constraints=in_cube, tol=1e-8
        )
        return self.region.points(found.x)


def _pairs(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Which two of (1, z_1, z_2, ...) make each term. The constant and linear terms come first."""
    first, second = np.triu_indices(width + 1)
    kept = (first == 0) | (first == second) | (width <= _FULL_QUADRATIC_UP_TO)
    return first[kept], second[kept]


def _kernels(objective: Objective, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean kernel between candidates, and between each candidate and each real path."""
    count, days = features.shape[:2]
    flat = features.reshape(count * days, *features.shape[2:])
    between, real = np.zeros((count, count)), np.empty((count, len(objective.real)))
    for first in range(0, count, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        own = flat[rows.start * days : rows.stop * days]
        later = objective.kernel(own, flat[first * days :])
        between[rows, first:] = later.reshape(-1, days, count - first, days).mean(axis=(1, 3))
        real[rows] = objective.kernel(own, objective.real).reshape(-1, days, real.shape[1]).mean(1)
    return np.triu(between) + np.triu(between, 1).T, real
