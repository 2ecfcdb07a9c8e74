"""A Neural SDE without a history still goes on from the volatility and the hour of recent data."""

from dataclasses import replace

import numpy as np
import pytest

from marketloom import load
from marketloom.core.folder import write_model
from marketloom.core.paths import Paths
from tests.neural.test_fitting import fit
from tests.scenarios.samples import MONDAY, from_returns, log_returns, stochastic_volatility


@pytest.fixture(scope="module")
def hourly():
    hours = np.arange(6001)
    returns = log_returns(stochastic_volatility(1, 6001, persistence=0.98))
    returns *= np.exp(np.cos(hours[1:] * np.pi / 12))[:, None]
    data = from_returns(returns, hours * 3600, MONDAY)
    return fit(data, 32, steps=1), data


def first_size(model, paths=2000):
    return np.abs(log_returns(model.sample(paths, seed=0))[:, 0]).mean()


def test_the_filter_predicts_the_models_own_volatility_without_bias():
    model = fit(stochastic_volatility(1, 5000, spread=0.8), 32, steps=1)
    paths = model.changed({"length": 33}).sample(4000, seed=1)
    sizes = np.abs(log_returns(paths))[..., 0]
    order = np.argsort(sizes[:, -8:-1].mean(axis=1))
    short = model.changed({"length": 2})
    for rows in (order[:1000], order[-1000:]):
        pasts = [paths[[row]].points(slice(-1)) for row in rows[::25]]
        predicted = np.mean([first_size(short.given(past), 256) for past in pasts])
        assert predicted == pytest.approx(sizes[rows, -1].mean(), rel=0.15)
    assert sizes[order[-1000:], -1].mean() > 2 * sizes[order[:1000], -1].mean()


def test_recent_data_sets_the_hour_and_otherwise_it_is_random(hourly):
    model, data = hourly
    midnight, noon = (first_size(model.given(data.points(slice(i, i + 1)))) for i in (23, 11))
    assert midnight / noon == pytest.approx(np.e**2, rel=0.2)
    by_step = np.abs(log_returns(model.sample(8000, seed=0))).mean(axis=(0, 2))
    assert by_step.max() / by_step.min() < 1.2


def test_a_busy_hour_is_not_taken_for_a_wild_day(hourly):
    model, _ = hourly
    moves = Paths(100 * 1.01 ** (np.arange(4) % 2)[None, :, None], np.arange(4) * 3600, ["A"])
    at_night, by_day = (replace(moves, dates=MONDAY + np.timedelta64(h, "h")) for h in (22, 10))
    assert model.given(by_day).today.mean() > model.given(at_night).today.mean() + 0.3


def test_a_saved_model_continues_in_the_same_way(hourly, tmp_path):
    model, data = hourly
    write_model(tmp_path, model.saved())
    before, after = (each.given(data).sample(9, seed=0) for each in (model, load(tmp_path)))
    assert np.array_equal(before.values, after.values)
    assert repr(load(tmp_path)) == "NeuralSDE(32 points of A; every 1 h from 2024-09-07)"
