"""The classifier two-sample test: can trees tell the two sides apart on dates they never saw?"""

from typing import Any

import numpy as np

from marketloom.realism.dependence import effective_count
from marketloom.realism.ranks import Sample, pooled_ranks

_FOLDS = 5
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


def real_against_real(real: Sample) -> tuple[Sample, Sample]:
    """Alternate blocks of the real paths."""
    even, odd = (
        Sample(real.facts[real.block % 2 == side], real.block[real.block % 2 == side] // 2)
        for side in (0, 1)
    )
    return even, odd


def _thinned(sample: Sample) -> Sample:
    rows = np.argsort(sample.block, kind="stable")[:: -(-len(sample.block) // _MAX_PATHS)]
    return Sample(sample.facts[rows], np.unique(sample.block[rows], return_inverse=True)[1])
