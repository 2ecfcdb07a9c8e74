"""The classifier two-sample test: can the two sides be told apart on dates that it never saw?

The classifier is kernel ridge regression of the side, -1 or 1, on the facts' pooled ranks u, with
the sides weighted equally and k(u, v) = exp(-|u - v|_1 / their mean distance). That kernel is the
limit of a forest of random trees, and about as keen, but one linear solve fits it.
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.linalg import cho_factor, cho_solve
lazy from scipy.spatial.distance import pdist, squareform

from marketloom.realism.statistics.dependence import effective_count, halvings
from marketloom.realism.statistics.ranks import Sample, pooled_ranks

_FOLDS, _FEWEST_FOLDS, _HALVINGS = 5, 3, 3
_MAX_PATHS = 1000
_RIDGE = 0.01
_ONE_SIDED_HALF_PERCENT = 2.58


class Separation(NamedTuple):
    """The `auc`, the `chance` level that luck seldom passes, and whether it was passed."""

    auc: float
    chance: float
    caught: bool


def classifier_test(real: Sample, simulated: Sample) -> Separation | None:
    """Folds are runs of whole blocks. None where a side has too few blocks."""
    sides = [_thinned(real), _thinned(simulated)]
    folds = min(_FOLDS, *(side.block.max() + 1 for side in sides))
    if folds < _FEWEST_FOLDS:
        return None
    kernel = _kernel(pooled_ranks(*(side.facts for side in sides)))
    fold = np.concatenate([side.block * folds // (side.block.max() + 1) for side in sides])
    fake = np.arange(len(kernel)) >= len(sides[0].facts)
    scores, aucs = np.empty((len(kernel), 1)), []
    for held in fold == np.arange(folds)[:, None]:
        weights = _fitted(kernel[np.ix_(~held, ~held)], fake[~held])
        # Ranked inside the fold, since the folds' scores are not on one scale.
        scores[held] = pooled_ranks(np.vecdot(kernel[np.ix_(held, ~held)], weights)[:, None])
        aucs.append(0.5 + scores[held & fake].mean() - scores[held & ~fake].mean())
    counts = [
        effective_count(scores[rows], side.block)[0]
        for rows, side in zip((~fake, fake), sides, strict=True)
    ]
    # Twice Mann-Whitney's variance: each fold is the others' training data.
    error = np.sqrt(2 * sum(1 / count for count in counts) / 12)
    auc, chance = float(np.mean(aucs)), min(0.5 + _ONE_SIDED_HALF_PERCENT * error, 1.0)
    return Separation(auc, chance, bool(auc > chance + 1e-9))


def real_against_real(real: Sample, training: Sample | None, seed: int) -> float | None:
    """The AUC of training against real paths or, without those, of random halves of the blocks."""
    if training:
        tests = [classifier_test(real, training)]
    else:
        real = _thinned(real)
        halves = halvings(real.block, seed)[:_HALVINGS]
        tests = [classifier_test(_part(real, half), _part(real, ~half)) for half in halves]
    aucs = [test.auc for test in tests if test]
    return float(np.mean(aucs)) if aucs else None


def _kernel(ranks: np.ndarray) -> np.ndarray:
    distances = pdist(ranks, "cityblock")
    return np.exp(squareform(-distances / (distances.mean() or 1)))


def _fitted(kernel: np.ndarray, fake: np.ndarray) -> np.ndarray:
    kernel[np.diag_indices_from(kernel)] += _RIDGE * np.bincount(fake)[fake.astype(int)]
    # Symmetric, so its transpose is the same matrix in the order that LAPACK works on in place.
    return cho_solve(cho_factor(kernel.T, overwrite_a=True), np.where(fake, 1.0, -1.0))


def _thinned(sample: Sample) -> Sample:
    step = -(-len(sample.block) // _MAX_PATHS)
    return _part(sample, np.argsort(sample.block, kind="stable")[::step])


def _part(sample: Sample, rows: np.ndarray) -> Sample:
    return Sample(sample.facts[rows], np.unique(sample.block[rows], return_inverse=True)[1])
