import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from marketloom import Market
from marketloom.core.errors import DataError
from marketloom.core.folder import plain
from marketloom.core.paths import Paths
from marketloom.realism import DAY_FACTS, compare_days, day_facts, fact_matrix
from marketloom.realism.statistics import dependence
from marketloom.realism.statistics.classifier import classifier_test
from marketloom.realism.statistics.curves import ks_distance
from marketloom.realism.statistics.ranks import Sample, pooled_ranks, rank_test
from marketloom.realism.verdict import verdict
from tests.realism.samples import toy_days


def sample(days):
    return Sample(fact_matrix(day_facts(days), DAY_FACTS), dependence.blocks(days))


def alarms(pairs):
    tests = [rank_test(sample(real), sample(fake), seed=0) for real, fake in pairs]
    return sum(np.abs([test.level, test.spread]).max() > test.threshold for test in tests)


def faults(comparison):
    return {fact["key"]: fact for fact in comparison["facts"] if fact["status"] == "wrong"}


def pooled(dates, seed, scales):
    """Symbols of different sizes that share each date's level of activity."""
    daily = 0.3 * np.random.default_rng(seed).normal(size=dates)
    parts = [
        replace(
            toy_days(dates, [seed, i], volatility=1e-3 * scale, daily=daily),
            labels=np.full(dates, f"S{i}"),
        )
        for i, scale in enumerate(scales)
    ]
    return Paths.concatenate(parts)


def test_ranks_and_distance_agree_with_scipy():
    a, b = np.random.default_rng(0).integers(9, size=(2, 40, 3))
    ranks = (stats.rankdata(np.concatenate([a, b]), axis=0) - 0.5) / 80
    assert pooled_ranks(a, b) == pytest.approx(ranks)
    assert ks_distance(a, b) == pytest.approx(stats.ks_2samp(a.ravel(), b.ravel()).statistic)


@pytest.mark.parametrize("days", [5, 40])
def test_a_right_model_is_rarely_faulted(days):
    assert alarms((toy_days(days, i), toy_days(100, 1000 + i)) for i in range(50)) <= 2


def test_symbols_that_move_together_are_not_taken_for_independent_evidence():
    assert alarms((pooled(6, i, [1] * 12), toy_days(100, 1000 + i)) for i in range(20)) <= 1


def test_a_right_model_passes_and_the_result_is_json():
    comparison = compare_days(toy_days(30, 1), toy_days(200, 2))
    assert comparison["verdict"]["grade"] == "pass"
    assert comparison["classifier"]["auc"] < comparison["classifier"]["chance"] < 0.8
    json.dumps(plain(comparison), allow_nan=False)
    inside = [
        (curve["low"] <= curve["lines"]["simulated"])
        & (curve["lines"]["simulated"] <= curve["high"])
        for curve in comparison["curves"][3:]
    ]
    assert 0.85 < np.concatenate(inside).mean() < 1


def test_a_wrong_model_is_caught_and_its_fault_named():
    comparison = compare_days(toy_days(30, 1), toy_days(200, 2, volatility=2e-3))
    assert comparison["verdict"]["grade"] == "fail"
    assert list(faults(comparison)) == ["volatility"]
    assert comparison["verdict"]["wrong"][0].startswith("Prices move too much")
    assert comparison["classifier"]["caught"]


def test_days_that_are_too_alike_are_caught():
    comparison = compare_days(toy_days(60, 1, spread=0.6), toy_days(200, 2, spread=0))
    assert "Volatility: too little variation from day to day" in str(comparison["verdict"]["wrong"])
    assert comparison["verdict"]["grade"] == "fail"


@pytest.mark.parametrize(("volatility", "grade"), [(1.15e-3, "close"), (1.5e-3, "fail")])
def test_the_grade_follows_the_size_of_a_difference_not_its_certainty(volatility, grade):
    comparison = compare_days(toy_days(500, 1), toy_days(500, 2, volatility=volatility))
    assert list(faults(comparison)) == ["volatility"]
    assert comparison["verdict"]["grade"] == grade


def test_the_markets_own_move_does_not_make_a_small_fault_large():
    later, training = toy_days(40, 1, volatility=0.5e-3), toy_days(500, 3)
    small, large = (
        compare_days(later, toy_days(500, 2, volatility=volatility), training=training)
        for volatility in (1.15e-3, 1.5e-3)
    )
    assert small["classifier"]["auc"] > 0.8
    assert (small["verdict"]["grade"], large["verdict"]["grade"]) == ("close", "fail")


def test_the_classifier_sees_what_no_one_fact_shows():
    real, simulated = np.random.default_rng(0).normal(size=(2, 300, 6))
    real[:, 1] = real[:, 0]
    block = np.arange(300) // 10
    assert classifier_test(Sample(real, block), Sample(simulated, block)).caught


def test_five_days_catch_a_gross_fault_and_admit_their_limits():
    real = toy_days(5, 1)
    assert "volume_memory" in faults(compare_days(real, toy_days(200, 2, coupling=0)))
    verdict = compare_days(real, toy_days(200, 2))["verdict"]
    assert "5 real days can show only gross" in verdict["headline"]


@pytest.mark.parametrize("days", [1, 2])
def test_too_few_days_give_no_verdict(days):
    comparison = compare_days(toy_days(days, 1), toy_days(50, 2, volatility=5e-3))
    assert comparison["verdict"]["grade"] == "unknown"
    assert "beyond those of every simulated day: Volatility" in comparison["verdict"]["limits"][0]


def test_a_changed_market_is_not_blamed_on_the_model():
    later = toy_days(20, 1, volatility=3e-3)
    comparison = compare_days(later, toy_days(200, 2), training=toy_days(40, 3))
    assert not comparison["verdict"]["wrong"]
    assert comparison["verdict"]["moved"] == ["Volatility"]
    assert "the market then changed" in comparison["verdict"]["headline"]


@pytest.mark.parametrize("fault", [{"volatility": 1.7e-3, "spread": 0.5}, {"spread": 0}])
def test_a_changed_market_does_not_excuse_a_bad_model(fault):
    later, training = toy_days(20, 1, volatility=9e-3, spread=0.5), toy_days(60, 3, spread=0.5)
    comparison = compare_days(later, toy_days(200, 2, **fault), training=training)
    assert faults(comparison)["volatility"]["large"]
    assert comparison["verdict"]["grade"] == "fail"


def test_a_changed_market_does_not_excuse_facts_that_are_wrong_together():
    comparison = compare_days(
        toy_days(20, 1, volatility=6e-3), toy_days(200, 2), training=toy_days(40, 3)
    )
    comparison["classifier"] |= {"training_auc": 0.95, "training_caught": True}
    assert verdict(comparison, "day")["grade"] == "fail"


def test_training_days_show_a_fault_that_few_held_out_days_cannot():
    model = toy_days(200, 2, volatility=1.4e-3)
    comparison = compare_days(toy_days(3, 1), model, training=toy_days(60, 3))
    assert faults(comparison)["volatility"]["against"] == "training"


def test_pooled_symbols_do_not_hide_a_fault_in_scale():
    scales = np.array([0.1, 1, 10])
    real = pooled(20, 1, scales)
    assert compare_days(real, toy_days(200, 2))["verdict"]["grade"] == "pass"
    assert list(faults(compare_days(real, pooled(60, 2, 1.8 * scales)))) == ["volatility"]


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "missing"), (0, "zero price")])
def test_broken_days_are_refused(value, cause):
    broken = toy_days(5, 0)
    broken.values[2, 7, 0] = value
    with pytest.raises(DataError, match=f"simulated days.*{cause}"):
        compare_days(toy_days(5, 1), broken)


def test_days_that_replay_real_ones_are_caught_as_copies():
    market = Market("paper").changed({"exchange.close": "11:00"})
    real, fresh = market.sample(20, seed=1), market.sample(40, seed=2)
    assert compare_days(real, fresh)["neighbours"]["copied"] == 0
    found = compare_days(real, Paths.concatenate([real[:10], fresh[:30]]))["verdict"]
    assert (found["grade"], found["wrong"][0]) == (
        "fail",
        "25% of the days are near copies of real ones.",
    )
