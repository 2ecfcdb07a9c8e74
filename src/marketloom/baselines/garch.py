"""GARCH(1,1) with Student-t shocks for each channel, joined by a constant Gaussian copula.

    move = mean + sqrt(h) z,        h' = omega + alpha (move - mean)^2 + beta h

Given a history, h is filtered along it. Otherwise it starts at one of its values in training.
Fits are often integrated, with no finite variance, so sqrt(h) has the same ceiling as the SDE's.
"""

import warnings
from functools import cached_property
from typing import ClassVar

import numpy as np
lazy from arch import arch_model
lazy from scipy.special import ndtr, ndtri, stdtr, stdtrit

from marketloom.baselines.baseline import Baseline
from marketloom.core.errors import ModelError
from marketloom.scenarios import Block, Examples, correlation_root

# Many channels share the work of a few, down to a length that still pins each one's fit.
_FEWEST_MOVES, _MOST_MOVES, _MOST_VALUES = 20_000, 100_000, 500_000
_MOST_VARIANCES = 1024
_NORMAL_GRID = np.linspace(-7, 7, 1401)


class Garch(Baseline):
    kind = "baseline.garch"
    units: ClassVar = {"omega": 2, "alpha": 0, "beta": 0, "freedom": 0}

    @staticmethod
    def estimate(training: Examples) -> dict[str, np.ndarray]:
        channels = len(training.frame.channels)
        most = int(np.clip(_MOST_VALUES // channels, _FEWEST_MOVES, _MOST_MOVES))
        moves = training.unit_moves(most).reshape(-1, channels)
        with warnings.catch_warnings(action="ignore"):
            fits = [
                arch_model(column, dist="t", rescale=False).fit(disp="off", show_warning=False)
                for column in moves.T
            ]
        mean, omega, alpha, beta, freedom = np.array([fit.params for fit in fits]).T
        volatility = np.array([fit.conditional_volatility for fit in fits]).T
        if not (np.isfinite(volatility) & (volatility > 0)).all():
            raise ModelError("GARCH could not be fitted to this data; choose another --model")
        unit = np.sqrt(1 - 2 / freedom)
        ranks = stdtr(freedom, (moves - mean) / volatility / unit).clip(1e-12, 1 - 1e-12)
        tail = stdtrit(freedom, ndtr(-np.abs(_NORMAL_GRID))[:, None])
        return {
            "mean": mean,
            "omega": omega,
            "alpha": alpha,
            "beta": beta,
            "freedom": freedom,
            "quantiles": -np.sign(_NORMAL_GRID)[:, None] * tail * unit,
            "root": correlation_root(ndtri(ranks)),
            "variances": volatility[:: -(-len(moves) // _MOST_VARIANCES)] ** 2,
        }

    def shocks(self, block: Block) -> np.ndarray:
        variance = block.random.choice(self._variances, len(block.starts))
        shocks = self.normals(block)
        for channel, quantiles in enumerate(self.weights["quantiles"].T):
            shocks[..., channel] = np.interp(shocks[..., channel], _NORMAL_GRID, quantiles)
        for shock in shocks:
            shock *= np.minimum(np.sqrt(variance), self.frame.ceiling)
            variance = self._next(variance, shock)
        return shocks

    @cached_property
    def _variances(self) -> np.ndarray:
        variances = self.weights["variances"]
        if not self.outlook.observed or self.outlook.pasts.shape[1] < 2:
            return variances
        shocks = np.diff(self.frame.levels(self.outlook.pasts[0]), axis=0) - self.weights["mean"]
        # Each step multiplies what came before by beta, so the recursion is a weighted sum.
        fading = self.weights["beta"] ** np.arange(len(shocks), -1, -1)[:, None]
        news = np.vstack([np.median(variances, axis=0), self._next(0, shocks)])
        return (fading * news).sum(axis=0, keepdims=True)

    def _next(self, variance: np.ndarray | float, shock: np.ndarray) -> np.ndarray:
        weights = self.weights
        return weights["omega"] + weights["alpha"] * shock**2 + weights["beta"] * variance
