"""Correlated noise."""

import numpy as np


def correlation_root(moves: np.ndarray) -> np.ndarray:
    """A matrix R with R R' the correlation of (..., channel) moves, even where that is singular."""
    rows = moves.reshape(-1, moves.shape[-1])
    covariance = np.atleast_2d(np.cov(rows.T)) + 1e-12 * np.eye(rows.shape[1])
    spread = np.sqrt(np.diag(covariance))
    return square_root(covariance / np.outer(spread, spread))


def square_root(covariance: np.ndarray) -> np.ndarray:
    """The symmetric root, with negative variances taken as zero and constants kept exact."""
    variances, directions = np.linalg.eigh(covariance)
    root = directions * variances.clip(min=0) ** 0.5 @ directions.T
    varies = covariance.diagonal() > 0
    return root * np.outer(varies, varies)
