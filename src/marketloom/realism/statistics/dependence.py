"""Real paths are not independent: stocks move together, volatile days come in spells and windows
overlap. So they are split and resampled in blocks of successive dates, never one by one.
"""

from collections.abc import Callable

import numpy as np
lazy from scipy.special import chdtri, stdtrit

from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.realism.statistics import series

MAX_BLOCKS = 32
BLOCKS_FOR_SPELLS = 10
_SPLITS = 12
_MOST_MEMORY = 0.7
_WINDOWS_CHECKED = 33


def blocks(paths: Paths) -> np.ndarray:
    """Each path's block, numbered from zero in order of time. No date is in two blocks."""
    order = _order(paths)
    count = min(independent_count(paths), MAX_BLOCKS)
    return order * count // (order.max() + 1)


def independent_count(paths: Paths) -> int:
    """How many dates there are or, of windows that overlap, how many would fit end to end."""
    return max(1, int((_order(paths).max() + 1) / _overlap(paths)))


def effective_count(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    """For each column, how many independent rows would give its mean as precisely.

    Dependence inside blocks is taken at its upper 90% confidence limit, since few blocks show it
    poorly. Dependence between neighbouring blocks is taken as first-order autoregressive.
    """
    count = block.max() + 1
    if count == 1:
        return np.ones(values.shape[1])
    residuals = values - values.mean(axis=0)
    sums = _block_sums(residuals, block)
    inside = series.ratio((sums**2).sum(axis=0), (residuals**2).sum(axis=0))
    inside = (inside * count / chdtri(count - 1, 0.9)).clip(1, len(values) / count)
    if count < BLOCKS_FOR_SPELLS:
        return len(values) / inside
    scores = series.standardised(sums.T)
    memory = series.lagged(scores, scores, 1).clip(0, _MOST_MEMORY)
    return len(values) / inside * (1 - memory) / (1 + memory)


def halvings(block: np.ndarray, seed: int) -> list[np.ndarray]:
    """Masks of the rows in a random half of the blocks."""
    count, random = block.max() + 1, np.random.default_rng(seed)
    return [random.permutation(count)[block] < count // 2 for _ in range(_SPLITS)]


def between_halves(
    gap: Callable[[np.ndarray, np.ndarray], np.ndarray], block: np.ndarray, seed: int
) -> np.ndarray:
    """The root mean square of `gap(rows, other rows)` over random halvings of the blocks.

    For a difference of means that is two standard errors of the whole sample's mean. One block
    gives NaN.
    """
    if not block.any():
        return np.full_like(gap(block == 0, block == 0), np.nan)
    gaps = parallel_map(lambda half: gap(half, ~half), halvings(block, seed))
    return np.sqrt(np.mean(np.square(gaps), axis=0))


def margin(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Half the width of a 95% interval for each column's mean. One block gives NaN."""
    count = block.max() + 1
    if count == 1:
        return np.full(values.shape[1:], np.nan)
    sums = _block_sums(values - values.mean(axis=0), block)
    error = np.sqrt((sums**2).sum(axis=0) * count / (count - 1)) / len(values)
    return stdtrit(count - 1, 0.975) * error


def _block_sums(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    return (block == np.arange(block.max() + 1)[:, None]) @ values


def _order(paths: Paths) -> np.ndarray:
    if paths.dates is None:
        return np.arange(len(paths))
    order = np.unique(paths.dates, return_inverse=True)[1]
    # A model's scenarios all start at one instant and are independent; symbols of a day are not.
    symbols = paths.labels is not None and len(set(paths.labels)) == len(paths)
    return order if symbols or order.any() else np.arange(len(paths))


def _overlap(paths: Paths) -> float:
    """The number of windows that share a point, found from the values: not all paths have dates."""
    values = paths.values[np.argsort(_order(paths), kind="stable")[:_WINDOWS_CHECKED]]
    if len(values) > 1 and np.ptp(values, axis=1).any():
        starts_at = (values[:-1, 1:-1] == values[1:, :1]).all(axis=2).mean(axis=0)
        for stride in 1 + np.flatnonzero(starts_at > 0.5):
            shared = (values[1:, :-stride] == values[:-1, stride:]).all(axis=(1, 2))
            if shared.mean() > 0.5:
                return (values.shape[1] - 1) / stride
    return 1
