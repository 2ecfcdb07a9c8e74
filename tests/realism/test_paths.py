from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism import compare_forecasts, compare_paths
from marketloom.realism.statistics import dependence, marginals
from tests.realism.samples import walks, windows


def measure(comparison, name):
    return next(row["values"] for row in comparison["measures"] if row["name"].startswith(name))


def test_equal_laws_score_the_noise_floor_even_with_ties():
    a, b = np.random.default_rng(0).normal(size=(2, 30_000, 1))
    assert marginals.batch_ks(a, b, 0) == pytest.approx(marginals.FLOOR, abs=0.002)
    assert marginals.batch_ks(0 * a, 0 * b, 0) == 0
    assert marginals.batch_ks(a, b + 20, 0) == 1
    assert marginals.tested_steps(64) == [6, 19, 32, 44, 57]


def test_overlapping_windows_count_as_those_that_fit_end_to_end():
    series = walks(1, 0, points=1000)
    assert dependence.independent_count(windows(series, 21)) == 49
    assert dependence.independent_count(windows(series, 21, stride=5)) == 49
    assert dependence.independent_count(walks(300, 0)) == 300


def test_scenarios_from_one_instant_are_independent_but_symbols_of_one_day_are_not():
    paths = replace(walks(6, 0), dates=np.full(6, np.datetime64("2020-01-01")))
    assert dependence.independent_count(replace(paths, labels=np.array([*"aabbaa"]))) == 6
    assert dependence.independent_count(replace(paths, labels=np.array([*"abcdef"]))) == 1


def test_a_right_model_passes_against_overlapping_windows_and_beats_a_wrong_baseline():
    real = windows(walks(1, 0, points=3000, correlation=0.5), 32)
    comparison = compare_paths(
        real, walks(3000, 1, correlation=0.5), baselines={"wild": walks(500, 2, volatility=0.02)}
    )
    assert comparison["verdict"]["grade"] == "pass"
    assert comparison["verdict"]["baselines"].startswith("The model beats every baseline")
    normal = stats.norm()
    known = {
        "a: Volatility": 1,
        "a: Kurtosis": 3,
        "a: Value at risk, 99%": normal.ppf(0.99),
        "a: Expected shortfall, 99%": normal.pdf(normal.ppf(0.99)) / 0.01,
        "b: Value at risk, 95%": normal.ppf(0.95) * np.sqrt(31),
        "Returns of a with b": 0.5,
    }
    found = {name: measure(comparison, name)["simulated"] for name in known}
    assert found == pytest.approx(known, rel=0.05)


def test_a_wrong_model_is_faulted_and_the_winning_baseline_named():
    law = {"degrees": 4, "correlation": -0.4}
    comparison = compare_paths(
        walks(400, 0, **law), walks(400, 1), baselines={"t": walks(400, 2, **law)}
    )
    wrong = " ".join(comparison["verdict"]["wrong"])
    assert "Tails are too thin. a: Kurtosis" in wrong
    assert "The correlation of a with b is too high" in wrong
    assert comparison["winners"] == ["t"]


def test_a_few_wild_paths_that_ranks_cannot_see_are_caught():
    generated = Paths.concatenate([walks(3960, 1), walks(40, 2, volatility=0.08)])
    generated = generated[np.random.default_rng(0).permutation(4000)]
    wrong = compare_paths(walks(2000, 0), generated)["verdict"]["wrong"]
    assert [text.split(".")[0] for text in wrong] == ["Risk is overstated"]


def test_memorised_and_collapsed_samples_are_caught():
    training = walks(300, 0)
    jitter = 1 + 1e-4 * np.random.default_rng(0).normal(size=training.values.shape)
    copies = replace(training, values=2 * training.values * jitter)
    repeats = walks(20, 1)[np.arange(300) % 20]
    for generated, expected in ((copies, [True, False]), (repeats, [False, True])):
        comparison = compare_paths(walks(100, 2), generated, training=training)
        assert [comparison["neighbours"][key] for key in ("memorised", "collapsed")] == expected
        assert comparison["verdict"]["grade"] == "fail"


@pytest.mark.parametrize("points", [2, 3])
def test_very_short_paths_that_cross_zero(points):
    real, generated = (walks(200, seed, points=points) for seed in (0, 1))
    real, generated = (replace(paths, values=paths.values - 50) for paths in (real, generated))
    assert compare_paths(real, generated)["verdict"]["grade"] == "pass"


def test_paths_of_another_length_are_refused():
    with pytest.raises(DataError, match="9 points and the real ones 32"):
        compare_paths(walks(20, 0), walks(20, 1, points=9))


def test_a_true_forecast_has_its_coverage_and_the_normal_laws_crps():
    outcomes = walks(1500, 0, points=2)
    draws = walks(1500 * 20, 1, points=2).values.reshape(1500, 20, 2, 2)
    result = compare_forecasts(
        outcomes, draws, baselines={"wide": walks(999, 2, points=2, volatility=0.03)}
    )
    model = result["models"]["simulated"]
    assert (model["coverage_50"], model["coverage_90"]) == pytest.approx((0.5, 0.9), abs=0.025)
    assert model["crps"] == pytest.approx(1 / np.sqrt(np.pi), rel=0.05)
    assert result["verdict"]["calibrated"]
    assert "better than wide" in result["verdict"]["points"][1]


def test_an_overconfident_forecast_loses_to_the_baseline():
    narrow, right = walks(300, 1, volatility=0.003), walks(300, 2)
    verdict = compare_forecasts(walks(200, 0), narrow, baselines={"right": right})["verdict"]
    assert "too narrow" in verdict["points"][0]
    assert verdict["winners"] == ["right"]
