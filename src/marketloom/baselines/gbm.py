"""Geometric Brownian motion: normal moves with the data's mean, variance and correlation."""

from typing import ClassVar

import numpy as np

from marketloom.baselines.baseline import MOST_MOVES, Baseline
from marketloom.scenarios import Block, Examples, correlation_root


class GeometricBrownianMotion(Baseline):
    kind = "baseline.gbm"
    continuous = True
    units: ClassVar = {"volatility": 1}

    @staticmethod
    def estimate(training: Examples) -> dict[str, np.ndarray]:
        moves = training.unit_moves(MOST_MOVES)
        return {
            "mean": moves.mean(axis=(0, 1)),
            "volatility": moves.std(axis=(0, 1)),
            "root": correlation_root(moves),
        }

    def shocks(self, block: Block) -> np.ndarray:
        return self.normals(block) * self.weights["volatility"]
