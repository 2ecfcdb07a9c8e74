"""A series' usual move, against which bad ticks and splits are judged, and the jumps past it."""

import numpy as np

_SAMPLED_MOVES = 50_000
_BLOCK = 32_768


def usual_move(prices: np.ndarray) -> float:
    """The 90th percentile of nonzero absolute log returns; a lower one where there are few."""
    rows = np.arange(1, len(prices), len(prices) // _SAMPLED_MOVES + 1)
    moves = np.abs(np.log(prices[rows] / prices[rows - 1]))
    moves = moves[moves > 0]
    return float(np.quantile(moves, 0.9 if len(moves) > 50 else 0.6)) if len(moves) else np.inf


def jump_rows(prices: np.ndarray, least: float) -> np.ndarray:
    """The rows whose absolute log return is above `least`."""
    limit = np.exp(min(least, 100))
    found = []
    # In blocks that fit the cache.
    for start in range(0, len(prices) - 1, _BLOCK):
        block = prices[start : start + _BLOCK + 1]
        ratios = block[1:] / block[:-1]
        found.append(np.flatnonzero((ratios > limit) | (ratios < 1 / limit)) + start + 1)
    return np.concatenate(found)
