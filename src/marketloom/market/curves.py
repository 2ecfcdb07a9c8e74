"""Intraday curves of volume and volatility, measured from days."""

import numpy as np

from marketloom.core.days import returns, volumes
from marketloom.core.paths import Paths

SLICES = 78
_BANDWIDTH = 0.025


def intraday_curves(session: Paths) -> dict[str, np.ndarray]:
    """The settings `activity.*_curve` of whole sessions, each with mean one."""
    curves = {"activity.volatility_curve": _curve(np.abs(returns(session)))}
    if "volume" in session.channels:
        curves["activity.volume_curve"] = _curve(volumes(session))
    return curves


def _curve(rows: np.ndarray) -> np.ndarray:
    """Smooth the mean day, finely at its ends, where it bends most."""
    bars = rows.shape[1] + 1
    times = (np.arange(1, bars) + 0.5) / bars
    if bars > SLICES:  # the last bar may hold the closing auction
        rows, times = rows[:, :-1], times[:-1]
    rows = rows[rows.any(axis=1)]
    if not len(rows):
        return np.ones(SLICES)
    # One day's news is not a habit of that minute.
    shares = rows / rows.mean(axis=1, keepdims=True)
    shares = np.minimum(shares, 5 * np.maximum(np.quantile(shares, 0.75, axis=0), 1))
    centres = (np.arange(SLICES) + 0.5) / SLICES
    distance = (np.arccos(1 - 2 * centres)[:, None] - np.arccos(1 - 2 * times)) / np.pi
    spread = _BANDWIDTH * max(1.0, (3000 / rows.size) ** 0.5) * (0.25 + np.sin(np.pi * centres))
    closeness = -0.5 * (distance / spread[:, None]) ** 2
    weights = np.exp(closeness - closeness.max(axis=1, keepdims=True))
    curve = weights @ shares.mean(axis=0) / weights.sum(axis=1)
    return np.maximum(curve / curve.mean(), 0.02)
