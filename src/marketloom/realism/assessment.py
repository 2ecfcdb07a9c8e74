"""Test each path's facts, real against simulated: the part common to days and paths."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism.fact import Fact, fact_matrix
from marketloom.realism.statistics import dependence, series
from marketloom.realism.statistics.classifier import classifier_test, real_against_real
from marketloom.realism.statistics.ranks import RankTest, Sample, rank_test

_SUGGESTIVE = 2.0
_ENOUGH_FOR_A_RANGE = 50


def check_finite(paths: Paths, name: str) -> None:
    if not len(paths):
        raise DataError(f"there are no {name} to compare")
    if not np.isfinite(paths.values).all():
        raise DataError(f"the {name} hold missing or infinite values; drop or fill them first")


def assess(
    measure: Callable[[Paths], Mapping[str, np.ndarray]],
    facts: Mapping[str, Fact],
    real: Paths,
    simulated: Paths,
    training: Paths | None,
    seed: int,
) -> dict[str, Any]:
    """The `counts`, `facts` and `classifier` of a comparison."""
    sides = {"real": real, "simulated": simulated}
    if training is not None:
        sides["training"] = training
    values = {side: measure(paths) for side, paths in sides.items()}
    samples = {
        side: Sample(fact_matrix(values[side], facts), dependence.blocks(paths))
        for side, paths in sides.items()
    }
    ours, theirs = samples["real"], samples["simulated"]
    test = rank_test(ours, theirs, seed)
    in_sample = None if training is None else rank_test(samples["training"], theirs, seed)
    raw = np.stack(list(values["real"].values()), axis=1)
    yardsticks = dependence.between_halves(
        lambda a, b: np.median(raw[a], axis=0) - np.median(raw[b], axis=0), ours.block, seed
    )
    shifts = _shifts(samples)
    above = ours.facts.min(axis=0) > theirs.facts.max(axis=0)
    below = ours.facts.max(axis=0) < theirs.facts.min(axis=0)
    outside = (above | below) & (len(simulated) >= _ENOUGH_FOR_A_RANGE)
    rows = [
        {"key": key, "name": facts[key].name, "unit": facts[key].unit}
        | {side: np.median(values[side][key]) for side in sides}
        | {"yardstick": yardsticks[column], "shift": shifts[column], "z": test.level[column]}
        | {"outside": outside[column]}
        | _finding(facts[key], column, test, in_sample)
        for column, key in enumerate(values["real"])
    ]

    classifier = classifier_test(ours, theirs, seed)
    if classifier:
        classifier["yardstick"] = real_against_real(ours, samples.get("training"), seed)
    independent = {side: dependence.independent_count(paths) for side, paths in sides.items()}
    return {
        "counts": {side: len(paths) for side, paths in sides.items()},
        "independent": independent,
        "detectable_shift": test.threshold
        * np.sqrt(1 / independent["real"] + 1 / independent["simulated"]),
        "facts": rows,
        "classifier": classifier,
    }


def _shifts(samples: Mapping[str, Sample]) -> np.ndarray:
    """Simulated less real mean, in standard deviations between real paths."""
    real, simulated = samples["real"].facts, samples["simulated"].facts
    known = np.concatenate([s.facts for side, s in samples.items() if side != "simulated"])
    pooled = np.concatenate([known, simulated]).std(axis=0)
    deviation = known.std(axis=0, ddof=1) if len(known) >= 5 else simulated.std(axis=0)
    deviation = np.where(deviation > 1e-6 * pooled, deviation, pooled)
    return series.ratio(simulated.mean(axis=0) - real.mean(axis=0), deviation)


def _finding(fact: Fact, column: int, test: RankTest, in_sample: RankTest | None) -> dict[str, Any]:
    """`status` is ok, wrong, or moved where the real data changed after the training dates."""
    for found, against in ((test, "real"), (in_sample, "training")):
        fault = found and _fault(found, column)
        if not fault:
            continue
        aspect, sign = fault
        moved = in_sample is not None and sign * getattr(in_sample, aspect)[column] < _SUGGESTIVE
        if aspect == "level":
            words = fact.high if sign > 0 else fact.low
        else:
            words = f"{fact.name}: too {'much' if sign > 0 else 'little'} variation"
        fields = {"aspect": aspect, "sign": sign, "against": against, "finding": words}
        return {"status": "moved" if moved else "wrong"} | fields
    return {"status": "ok"}


def _fault(test: RankTest, column: int) -> tuple[str, float] | None:
    level, spread = test.level[column], test.spread[column]
    if max(abs(level), abs(spread)) <= test.threshold:
        return None
    # A shifted sample also lies in the other's tails, so spread is blamed only where level is fine.
    shifted = abs(level) > max(_SUGGESTIVE, abs(spread) / 2)
    return ("level", np.sign(level)) if shifted else ("spread", np.sign(spread))
