"""Rank tests of many facts at once.

With u the rank of a path's fact among all paths, scaled to (0, 1), the two sides' means of u test
its level (Mann-Whitney) and their means of |2u - 1| its spread (Ansari-Bradley). Each side counts
as its effective number of independent paths. One threshold serves every test: the quantile of the
largest |z| when paths are drawn from the pool at random (Westfall-Young), which holds the chance of
any false alarm at `FALSE_ALARMS` however many facts there are and however they are related.
"""

from typing import NamedTuple

import numpy as np

from marketloom.realism.statistics.dependence import effective_count

FALSE_ALARMS = 0.01
_FEWEST_BLOCKS = 3
_DRAWS = 2000
_ONE_TEST_THRESHOLD = 2.58
_NEARLY_NORMAL = 40


class Sample(NamedTuple):
    """Facts as (path, fact), with each path's block."""

    facts: np.ndarray
    block: np.ndarray


class RankTest(NamedTuple):
    """Z-scores of each fact, positive where the simulated side is higher or more spread out."""

    level: np.ndarray
    spread: np.ndarray
    threshold: float


def pooled_ranks(*samples: np.ndarray) -> np.ndarray:
    """Each column's mid-ranks over all the rows, in (0, 1)."""
    pool = np.concatenate(samples)
    ranks = np.empty(pool.shape[::-1])
    for own, column in zip(ranks, pool.T, strict=True):
        _, place, ties = np.unique(column, return_inverse=True, return_counts=True)
        own[:] = (ties.cumsum() - ties / 2)[place]
    return np.ascontiguousarray(ranks.T) / len(pool)


def rank_test(real: Sample, simulated: Sample, seed: int) -> RankTest:
    ranks = pooled_ranks(real.facts, simulated.facts)
    scores = np.hstack([ranks, np.abs(2 * ranks - 1)])
    # Correcting for ties would let a fact that is nearly always zero set everyone's threshold.
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(min=12**-0.5)
    ours, theirs = np.split(scores, [len(real.facts)])
    variance = 1 / effective_count(ours, real.block) + 1 / effective_count(theirs, simulated.block)
    level, spread = np.split((theirs.mean(axis=0) - ours.mean(axis=0)) / np.sqrt(variance), 2)

    if min(real.block.max(), simulated.block.max()) + 1 < _FEWEST_BLOCKS:
        return RankTest(level, spread, np.inf)
    size = min(len(ours), len(theirs), _NEARLY_NORMAL)
    draws = np.random.default_rng(seed).integers(len(scores), size=(size, _DRAWS))
    largest = np.abs(sum(scores[rows] for rows in draws)).max(axis=1) / np.sqrt(size)
    threshold = float(np.quantile(largest, 1 - FALSE_ALARMS))
    # A tiny pool cannot show how far chance reaches.
    return RankTest(level, spread, max(threshold, _ONE_TEST_THRESHOLD))
