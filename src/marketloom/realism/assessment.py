"""Test each path's facts, real against simulated: the part common to days and paths.

Whether a fact differs and whether that matters are separate questions, since enough data shows any
difference. Rank tests settle the first. A difference is large if the mean is off by `LARGE_SHIFT`
standard deviations between real paths, or the spread by a factor of `LARGE_SPREAD`: for normal laws
either leaves about 30% of the paths unmatched. Where training data is known, it must be large
against that too; the rest is the market's own move.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism.fact import Fact, fact_matrix
from marketloom.realism.statistics import dependence, series
from marketloom.realism.statistics.classifier import classifier_test, real_against_real
from marketloom.realism.statistics.ranks import RankTest, Sample, rank_test

LARGE_SHIFT, LARGE_SPREAD = 0.75, 2.0
_SUGGESTIVE_Z = 2.0
_ENOUGH_FOR_A_DEVIATION, _ENOUGH_FOR_A_RANGE = 5, 50


def check_finite(paths: Paths, name: str) -> None:
    if not len(paths):
        raise DataError(f"there are no {name} to compare")
    if not np.isfinite(paths.values).all():
        raise DataError(f"the {name} hold missing or infinite values; drop or fill them first")


def assess(
    measure: Callable[[Paths], Mapping[str, np.ndarray]],
    facts: Mapping[str, Fact],
    sides: Mapping[str, Paths],
    seed: int,
) -> dict[str, Any]:
    """The `counts`, `facts` and `classifier` of `real`, `simulated` and any `training` paths."""
    values = {side: measure(paths) for side, paths in sides.items()}
    samples = {
        side: Sample(fact_matrix(values[side], facts), dependence.blocks(paths))
        for side, paths in sides.items()
    }
    real, simulated = samples["real"], samples["simulated"]
    known = {side: sample for side, sample in samples.items() if side != "simulated"}
    tests = {side: rank_test(sample, simulated, seed) for side, sample in known.items()}
    raw = np.stack(list(values["real"].values()), axis=1)
    yardsticks = dependence.between_halves(
        lambda a, b: np.median(raw[a], axis=0) - np.median(raw[b], axis=0), real.block, seed
    )
    above = real.facts.min(axis=0) > simulated.facts.max(axis=0)
    below = real.facts.max(axis=0) < simulated.facts.min(axis=0)
    outside = (above | below) & (len(simulated.facts) >= _ENOUGH_FOR_A_RANGE)
    rows = []
    for column, key in enumerate(values["real"]):
        fact, own = facts[key], {side: s.facts[:, column] for side, s in samples.items()}
        rows.append(
            {"key": key, "name": fact.name, "unit": fact.unit}
            | {side: np.median(values[side][key]) for side in sides}
            | {"yardstick": yardsticks[column], "z": tests["real"].level[column]}
            | {"outside": outside[column]}
            | _sized(_finding(fact, column, tests), fact, own)
        )

    independent = {side: dependence.independent_count(paths) for side, paths in sides.items()}
    error = np.sqrt(1 / independent["real"] + 1 / independent["simulated"])
    return {
        "counts": {side: len(paths) for side, paths in sides.items()},
        "independent": independent,
        "detectable_shift": tests["real"].threshold * error,
        "facts": rows,
        "classifier": _classifier(real, simulated, samples.get("training"), seed),
    }


def _classifier(
    real: Sample, simulated: Sample, training: Sample | None, seed: int
) -> dict[str, Any] | None:
    if not (test := classifier_test(real, simulated)):
        return None
    in_sample = training and classifier_test(training, simulated)
    return test._asdict() | {
        "yardstick": real_against_real(real, training, seed),
        "training_auc": in_sample.auc if in_sample else None,
        "training_caught": bool(in_sample and in_sample.caught),
    }


def _finding(fact: Fact, column: int, tests: Mapping[str, RankTest]) -> dict[str, Any]:
    """`status` is ok, wrong, or moved where the real data changed after the training dates."""
    finding: dict[str, Any] = {"status": "ok"}
    for against, test in tests.items():
        if not (fault := _fault(test, column)):
            continue
        aspect, sign = fault
        in_sample = getattr(tests.get("training", test), aspect)[column]
        if aspect == "level":
            words = fact.high if sign > 0 else fact.low
        else:
            words = f"{fact.name}: too {'much' if sign > 0 else 'little'} variation"
        status = "moved" if "training" in tests and sign * in_sample < _SUGGESTIVE_Z else "wrong"
        finding = {
            "status": status,
            "aspect": aspect,
            "sign": sign,
            "against": against,
            "finding": words,
        }
        # A market that moved does not excuse a model that misses its training data too.
        if status == "wrong":
            break
    return finding


def _fault(test: RankTest, column: int) -> tuple[str, float] | None:
    level, spread = test.level[column], test.spread[column]
    if max(abs(level), abs(spread)) <= test.threshold:
        return None
    # A shifted sample also lies in the other's tails, so spread is blamed only where level is fine.
    shifted = abs(level) > max(_SUGGESTIVE_Z, abs(spread) / 2)
    return ("level", np.sign(level)) if shifted else ("spread", np.sign(spread))


def _sized(finding: dict[str, Any], fact: Fact, values: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Adds the `shift` in standard deviations, and whether a fault is `large`.

    A fault's `size` is its shift, or its ratio of spreads, against the side that showed it.
    """
    simulated = values["simulated"]
    known = {side: each for side, each in values.items() if side != "simulated"}
    deviation = _deviation(list(known.values()), simulated)
    gaps = simulated.mean() - np.array([each.mean() for each in known.values()])
    sizes = shifts = series.ratio(gaps, deviation)
    large = _all_beyond(shifts, LARGE_SHIFT) and _all_beyond(gaps, fact.negligible)
    if finding["status"] != "wrong":
        return finding | {"shift": shifts[0], "large": False}
    if finding["aspect"] == "spread":
        own, real = _spread(simulated), np.array([_spread(each) for each in known.values()])
        sizes = own / real
        far = _all_beyond(np.log(sizes), np.log(LARGE_SPREAD))
        large |= far and _all_beyond(own - real, fact.negligible)
    size = sizes[list(known).index(finding["against"])]
    return finding | {"shift": shifts[0], "size": size, "large": large}


def _deviation(real: list[np.ndarray], simulated: np.ndarray) -> float:
    """Between real paths of one period, unless they are too few or all alike."""
    pooled = np.concatenate([*real, simulated]).std()
    within = np.concatenate([period - period.mean() for period in real])
    enough = len(within) >= _ENOUGH_FOR_A_DEVIATION
    deviation = within.std(ddof=len(real)) if enough else simulated.std()
    return deviation if deviation > 1e-6 * pooled else pooled


def _spread(values: np.ndarray) -> float:
    """The mean distance from the median; never quite zero, so that ratios exist."""
    return max(np.abs(values - np.median(values)).mean(), 1e-12)


def _all_beyond(gaps: np.ndarray, limit: float) -> bool:
    return bool((np.abs(gaps) > limit).all())
