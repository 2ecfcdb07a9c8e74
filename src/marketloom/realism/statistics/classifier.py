"""The classifier two-sample test: can trees tell the two sides apart on dates they never saw?"""

from typing import Any

import numpy as np

from marketloom.realism.statistics.dependence import effective_count, halvings
from marketloom.realism.statistics.ranks import Sample, pooled_ranks

_FOLDS, _HALVINGS = 5, 3
_MAX_PATHS = 1000
_ONE_SIDED_HALF_PERCENT = 2.58


def classifier_test(real: Sample, simulated: Sample, seed: int) -> dict[str, Any] | None:
    """`auc`, the `chance` level that luck seldom passes, and whether it `caught` the simulation.

    Folds are runs of whole blocks. None where a side has fewer than three blocks.
    """
    from sklearn.ensemble import ExtraTreesClassifier

    sides = [_thinned(real), _thinned(simulated)]
    folds = min(_FOLDS, *(side.block.max() + 1 for side in sides))
    if folds < 3:
        return None
    features = pooled_ranks(*(side.facts for side in sides))
    fold = np.concatenate([side.block * folds // (side.block.max() + 1) for side in sides])
    fake = np.arange(len(features)) >= len(sides[0].facts)
    scores, aucs = np.empty((len(features), 1)), []
    for held in fold == np.arange(folds)[:, None]:
        trees = ExtraTreesClassifier(
            48, min_samples_leaf=3, class_weight="balanced", random_state=seed % 2**32
        ).fit(features[~held], fake[~held])
        # Ranked inside the fold, since the folds' probabilities are not on one scale.
        scores[held] = pooled_ranks(trees.predict_proba(features[held])[:, 1:])
        aucs.append(0.5 + scores[held & fake].mean() - scores[held & ~fake].mean())
    counts = [
        effective_count(scores[rows], side.block)[0]
        for rows, side in zip((~fake, fake), sides, strict=True)
    ]
    # Twice Mann-Whitney's variance: each fold is the others' training data.
    error = np.sqrt(2 * sum(1 / count for count in counts) / 12)
    auc, chance = float(np.mean(aucs)), min(0.5 + _ONE_SIDED_HALF_PERCENT * error, 1.0)
    return {"auc": auc, "chance": chance, "caught": bool(auc > chance + 1e-9)}


def real_against_real(real: Sample, training: Sample | None, seed: int) -> float | None:
    """The AUC of training against real paths or, without those, of random halves of the blocks."""
    if training:
        tests = [classifier_test(real, training, seed)]
    else:
        halves = halvings(real.block, seed)[:_HALVINGS]
        tests = [classifier_test(_part(real, half), _part(real, ~half), seed) for half in halves]
    aucs = [test["auc"] for test in tests if test]
    return float(np.mean(aucs)) if aucs else None


def _thinned(sample: Sample) -> Sample:
    step = -(-len(sample.block) // _MAX_PATHS)
    return _part(sample, np.argsort(sample.block, kind="stable")[::step])


def _part(sample: Sample, rows: np.ndarray) -> Sample:
    return Sample(sample.facts[rows], np.unique(sample.block[rows], return_inverse=True)[1])
