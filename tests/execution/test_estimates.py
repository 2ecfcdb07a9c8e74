import numpy as np
import pytest
from scipy import stats

from marketloom.execution.costs.estimates import interval, luck_bp, peaks
from marketloom.execution.window import STEPS


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=7)
    found = interval(np.r_[values, np.nan])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected)


def test_the_peak_of_noise_is_zero_and_its_interval_covers():
    random = np.random.default_rng(0)
    found = [interval(peaks(random.normal(size=(40, 121)))) for _ in range(1000)]
    assert np.mean([each["mean"] for each in found]) == pytest.approx(0, abs=0.015)
    assert np.mean([each["low"] < 0 < each["high"] for each in found]) == pytest.approx(
        0.95, abs=0.02
    )


def test_an_early_peak_is_found():
    path = 10 * np.exp(-np.abs(np.arange(121) - 12) / 8)
    days = path + np.random.default_rng(0).normal(size=(100, 121))
    assert peaks(days).mean() == pytest.approx(10, abs=0.3)


def test_removing_luck_keeps_skill_in_timing():
    moves = np.random.default_rng(0).normal(size=(4000, STEPS))
    held = (moves > 0).astype(float)
    cost = ((1 - held) * moves).sum(axis=1)
    adjusted = cost - luck_bp(held, moves, 1)
    assert adjusted.mean() == pytest.approx(-STEPS / np.sqrt(2 * np.pi), abs=0.2)
    assert adjusted.std() < 0.6 * cost.std()
