"""What a calibration cannot be trusted on: loose parameters, edges, and no fit at all."""

from typing import Any

import numpy as np

from marketloom.calibration.objectives.signature import SignatureScore
from marketloom.calibration.search.estimate import Estimate
from marketloom.core.paths import Paths
from marketloom.signature import two_sample_test

_EDGE = 0.02
_LOOSE_SHARE, _LOOSE_RATIO = 0.4, 2.5
_SIGNIFICANCE = 0.005
_TRIFLE = 0.05
_MOST_REAL, _MOST_SIMULATED = 64, 256


def findings(
    estimate: Estimate, real: Paths, simulated: Paths, random: np.random.Generator
) -> dict[str, Any]:
    """`simulated` are fresh paths at the estimate, and `real` those that it was fitted to."""
    parameters, (low, high) = estimate.space.parameters, estimate.bounds
    loose = [
        p.name
        for p, a, b in zip(parameters, low, high, strict=True)
        if b - a > _LOOSE_SHARE or (p.logged and p.at(b) > _LOOSE_RATIO * p.at(a))
    ]
    edges = {
        p.name: "low" if place < 0.5 else "high"
        for p, place in zip(parameters, estimate.point, strict=True)
        if min(place, 1 - place) < _EDGE
    }
    p_value = same_law_p_value(real, simulated, random)
    return {
        "not_pinned_down": loose,
        "at_edge": edges,
        "fits": p_value > _SIGNIFICANCE,
        "p_value": p_value,
    }


def same_law_p_value(real: Paths, simulated: Paths, random: np.random.Generator) -> float:
    """A permutation test of the signature MMD, on at most one real path a date.

    The scaling is fitted to both sides together, which keeps the test exact. Enough days, or
    days alike enough, would reject every estimate for some trifle, such as 1% of volume. So the
    real side is capped, and no detail is resolved much finer than 5%.
    """
    rows = random.permutation(len(real))
    if real.dates is not None and len(np.unique(real.dates)) > 1:
        rows = rows[np.sort(np.unique(real.dates[rows], return_index=True)[1])]
    real, simulated = real[rows[:_MOST_REAL]], simulated[:_MOST_SIMULATED]
    pooled = SignatureScore(Paths.concatenate([real, simulated]), _TRIFLE).real
    seed = int(random.integers(2**32))
    return two_sample_test(pooled[: len(real)], pooled[len(real) :], seed=seed).p_value
