"""Correlated noise."""

import numpy as np


def correlation_root(moves: np.ndarray) -> np.ndarray:
    """A matrix R with R R' the correlation of (..., channel) moves, even where that is singular."""
    rows = moves.reshape(-1, moves.shape[-1])
    covariance = np.atleast_2d(np.cov(rows.T)) + 1e-12 * np.eye(rows.shape[1])
    spread = np.sqrt(np.diag(covariance))
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    return vectors * np.sqrt(values.clip(min=0)) @ vectors.T
