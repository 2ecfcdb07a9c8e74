"""A smooth stand-in for the score near the best fit, from candidates simulated around it.

A kernel score is |m(z) - m_real|^2 less a constant, where m(z) is the mean, in the kernel's feature
space, of days simulated at z. Regress the candidates' means on a quadratic basis b(z). With A the
least-squares matrix, K the kernel between candidates and c their mean kernel with the real days,

    score(z) = b(z)' A K A' b(z)  -  2 b(z)' A c.

Every simulated day informs the score at every z. The noise of each candidate's mean would add to
the first term, so its estimate from the residuals is taken off. Resampling real dates changes only
c, and resampling the residuals (a wild bootstrap) only A, so neither needs new simulation.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
lazy from scipy.linalg import eigh
lazy from scipy.optimize import minimize

from marketloom.calibration.objectives import Objective

_FULL_QUADRATIC_UP_TO = 6
_ROWS_AT_ONCE = 64
_CLEAR_SLOPE = 3.0
_NOISY_COMPONENT = 0.2
_MOST_OVERFIT = 2.0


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
        self._pairs, self._linear = _pairs(points.shape[1]), slice(1, 1 + points.shape[1])
        padded = np.c_[np.ones(len(points)), region.local(points)]
        self._basis = padded[:, self._pairs[0]] * padded[:, self._pairs[1]]
        self._solve = np.linalg.pinv(self._basis, rcond=1e-3)
        self._days = features.shape[1]
        self._between, self._real = _kernels(objective, features)
        self._residual = np.eye(len(points)) - self._basis @ self._solve
        self._free = self._residual.diagonal().clip(min=0.05)
        noise = (self._residual @ self._between * self._residual).sum(axis=1) / self._free
        self._variances = noise.clip(min=0)
        self._noise = self._solve * self._variances @ self._solve.T

    def best(self, fixed: Mapping[int, float] | None = None) -> np.ndarray:
        """The point of the region with the lowest score, with some coordinates `fixed`."""
        square = self._solve @ self._between @ self._solve.T - self._noise
        linear = self._solve @ self._real.mean(axis=1)
        return self._lowest(square, linear, np.zeros(len(self.region.centre)), fixed or {})

    def resampled(self, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """`best` again for each row of weights of the real paths, with new simulation noise."""
        # The scaling was fitted to the real days, so they vary less under it than new days would.
        simulated, real = (matrix.diagonal() for matrix in self._one_day_covariances())
        widening = np.sqrt(np.mean(simulated / real).clip(1, _MOST_OVERFIT))
        weights = weights.mean() + widening * (weights - weights.mean())
        start, found = self.region.local(self.best()), []
        for row in weights:
            signs = random.choice([-1, 1], len(self._free)) / np.sqrt(self._free)
            flipped = self._solve * signs
            solve = self._solve + flipped - flipped @ self._basis @ self._solve
            square = solve @ self._between @ solve.T - 2 * self._noise
            found.append(self._lowest(square, solve @ (self._real @ row), start, {}))
        # Along a flat direction the bootstrap clings to whatever slope luck drew.
        flat = self._flat_directions()
        return (found + random.uniform(-1, 1, (len(found), len(flat))) @ flat).clip(0, 1)

    def one_day_covariance(self) -> np.ndarray:
        """Of the estimate that one day would give, in local coordinates.

        Simulated days count for less, since their residuals also hold the quadratic's misfit.
        """
        return np.average(self._one_day_covariances(), axis=0, weights=(1, 4))

    def _one_day_covariances(self) -> list[np.ndarray]:
        """The sandwich formula, for a simulated day and for a real one."""
        slopes = self._solve[self._linear]
        curvature = slopes @ self._between @ slopes.T
        simulated = slopes @ self._between @ self._residual * np.sqrt(self._days)
        real = slopes @ (self._real - self._real.mean(axis=1, keepdims=True))
        # The ridge makes a direction with no effect at all come out as wide, not as undefined.
        ridge = _ridge(curvature)
        inverse = np.linalg.inv(curvature + ridge)
        variances = (pull @ pull.T / pull.shape[1] for pull in (simulated, real))
        return [inverse @ (variance + 100 * ridge @ ridge) @ inverse for variance in variances]

    def _flat_directions(self) -> np.ndarray:
        """Unit vectors along which the days change no more than noise would make them seem to."""
        # A plane's slopes: a quadratic's are poorly known where the centre is on a range's edge.
        slopes = np.linalg.pinv(self._basis[:, : self._linear.stop])[1:]
        curvature, noise = slopes @ self._between @ slopes.T, slopes * self._variances @ slopes.T
        ratios, directions = eigh(curvature, noise + _ridge(curvature))
        flat = (self.region.axes @ directions[:, ratios < _CLEAR_SLOPE]).T
        flat /= np.linalg.norm(flat, axis=1, keepdims=True)
        return np.where(np.abs(flat) > _NOISY_COMPONENT, flat, 0)

    def _lowest(
        self, square: np.ndarray, linear: np.ndarray, start: np.ndarray, fixed: Mapping[int, float]
    ) -> np.ndarray:
        (first, second), (centre, axes) = self._pairs, self.region
        unit = np.abs(square.diagonal()[1:]).max() or 1.0

        def score(local: np.ndarray) -> tuple[float, np.ndarray]:
            padded = np.concatenate([[1.0], local])
            basis = padded[first] * padded[second]
            pull = 2 * (square @ basis - linear) / unit
            slope = np.bincount(first, pull * padded[second], len(padded))
            slope += np.bincount(second, pull * padded[first])
            return basis @ (pull / 2 - linear / unit), slope[1:]

        # Only free coordinates get a range: two rules that bind one edge make SLSQP stop anywhere.
        free = [index for index in range(len(centre)) if index not in fixed]
        sides, room = np.r_[axes[free], -axes[free]], np.r_[centre[free], 1 - centre[free]]
        rules = [{"type": "ineq", "fun": lambda z: room + sides @ z, "jac": lambda _: sides}]
        if fixed:
            held, gaps = axes[list(fixed)], centre[list(fixed)] - list(fixed.values())
            rules.append({"type": "eq", "fun": lambda z: gaps + held @ z, "jac": lambda _: held})
        bounds = [(-1, 1)] * len(start)
        found = minimize(
            score, start, jac=True, method="SLSQP", bounds=bounds, constraints=rules, tol=1e-8
        )
        return self.region.points(found.x)


def _ridge(matrix: np.ndarray) -> np.ndarray:
    return np.eye(len(matrix)) * (1e-9 * matrix.trace() or 1e-9)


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
