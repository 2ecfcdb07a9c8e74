"""Real paths are split and resampled by date, since the symbols of one date move together."""

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths
from marketloom.realism.statistics import dependence

FEWEST_DATES = 5
LEVEL = 0.9


def hold_back(real: Paths, share: float) -> np.ndarray:
    """A mask of the paths on `share` of the dates, spread evenly through the period."""
    if not 0 <= share <= 0.5:
        raise SettingError(f"holdout must be a share from 0 to 0.5, not {share!r}")
    dates = np.arange(len(real)) if real.dates is None else real.dates
    order = np.unique(dates, return_inverse=True)[1]
    if not order.any() and dependence.independent_count(real) > 1:
        order = np.arange(len(real))
    count = order.max(initial=-1) + 1
    if count < FEWEST_DATES:
        raise DataError(
            f"too few days to calibrate: {count} usable, and it takes at least {FEWEST_DATES}; "
            "give a longer period"
        )
    held = max(round(share * count), int(share > 0))
    return np.isin(order, ((np.arange(held) + 0.5) * count / max(held, 1)).astype(int))


def resampled_weights(real: Paths, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, path) bootstrap weights that sum to one, drawn for blocks of successive dates.

    With few blocks a plain bootstrap is too narrow, so its spread is widened to Student's.
    """
    block = dependence.blocks(real)
    blocks = max(block.max() + 1, 2)
    upper = (1 + LEVEL) / 2
    widening = stdtrit(blocks - 1, upper) / ndtri(upper) * np.sqrt(blocks / (blocks - 1))
    draws = random.standard_normal((count, blocks))[:, block]
    return (1 + widening * (draws - draws.mean(axis=1, keepdims=True))) / len(block)
