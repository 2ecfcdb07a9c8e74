import numpy as np
import pytest

from marketloom.scenarios import DailyCycle, split
from tests.scenarios.samples import MONDAY, business_days, from_returns, log_returns, walk

HOURS = np.arange(24)
SHAPE = np.exp(np.cos(HOURS * np.pi / 12) / 2)


def cycle_of(returns, hours):
    return DailyCycle.of(split(from_returns(returns, hours * 3600, MONDAY), 4)[0])


def test_a_cycle_is_recovered_and_none_is_made_up():
    hours = np.arange(24_001)
    returns = log_returns(walk(1, 24_001, 2))
    returns[..., 0] *= SHAPE[hours[1:] % 24]
    cyclic, flat = cycle_of(returns, hours).at(HOURS * 3600.0).T
    assert cyclic == pytest.approx(SHAPE / np.sqrt(np.mean(SHAPE**2)), rel=0.08)
    assert flat == pytest.approx(1, abs=0.02)


def test_a_few_noisy_days_keep_the_height_of_a_smooth_cycle():
    hours = np.arange(24 * 12 * 8 + 1) / 12
    returns = log_returns(walk(1, len(hours))) * np.exp(np.cos(hours[1:, None] * np.pi / 12) / 2)
    found = cycle_of(returns, hours).at(HOURS * 3600.0)[:, 0]
    assert found == pytest.approx(SHAPE / np.sqrt(np.mean(SHAPE**2)), rel=0.15)


def test_one_crash_does_not_come_back_every_day():
    returns = log_returns(walk(1, 2401))
    returns[0, 99] = -1
    assert cycle_of(returns, np.arange(2401)).factors.max() < 1.2


def test_random_starts_go_round_the_open_hours_only():
    hours = (24 * np.arange(200)[:, None] + np.arange(9, 17)).ravel()
    cycle = cycle_of(log_returns(walk(1, 1600)) * SHAPE[hours[1:, None] % 24], hours)
    factors = cycle.from_any_time(3600.0 * np.arange(1, 17), 99, np.random.default_rng(0))
    assert np.array_equal(factors[:, :8], factors[:, 8:])
    assert (np.sort(factors[:, :8], axis=1) == np.sort(cycle.factors, axis=0)).all()
    assert len(np.unique(factors[:, 0])) == 8


def test_daily_data_and_a_few_days_have_no_cycle():
    assert DailyCycle.of(split(business_days(600), 4)[0]) is None
    assert cycle_of(log_returns(walk(1, 600)), np.arange(600) / 12) is None
