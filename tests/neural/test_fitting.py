"""The Neural SDE learns what its starting point lacks."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch

from marketloom.core.errors import DataError, SettingError
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import SdeLearner, fit_sde
from marketloom.neural.sde.objective import Objective, as_moves
from marketloom.scenarios import split
from tests.scenarios.samples import (
    MONDAY,
    correlation,
    from_returns,
    log_returns,
    stochastic_volatility,
    walk,
)


def fit(data, length=8, history=0, labels=None, steps=60, architecture=None, **options):
    parts = split(data, length, history, labels)
    return fit_sde(*parts, architecture or Architecture(), steps=steps, **options)[0]


def test_the_score_prefers_the_true_law():
    def law(**changes):
        return stochastic_volatility(4000, 16, **({"leverage": -0.7, "seed": 1} | changes))

    objective = Objective(split(law(seed=0), 16)[0])

    def score(paths):
        scaled = log_returns(paths) / objective.training.frame.scale
        moves, total = torch.tensor(scaled).float().permute(1, 2, 0), 0
        for number, part in enumerate(moves.split(objective.windows, 2)[:3]):
            random = np.random.default_rng(number)
            total += objective(part, objective.draw(random), random).item()
        return total

    wrong = ({"leverage": 0.7}, {"persistence": 0}, {"spread": 0.1})
    assert score(law()) < min(score(law(**changes)) for changes in wrong)


@pytest.mark.parametrize(("solver", "error"), [("euler", 0.05), ("reversible-heun", 0.1)])
def test_leverage_and_clustering_are_learned(solver, error):
    data = stochastic_volatility(8000, 8, leverage=-0.8, persistence=0.7)
    model = fit(data, steps=100, architecture=Architecture(solver=solver))

    def facts(paths):
        returns = log_returns(paths)
        now, size = returns[:, :-1], np.abs(returns[:, 1:])
        return correlation(now, size), correlation(np.abs(now), size), np.abs(returns).mean() * 50

    assert facts(model.sample(8000, seed=0)) == pytest.approx(facts(data), abs=error)


def test_a_history_sets_the_volatility():
    model = fit(stochastic_volatility(1, 20_000, persistence=0.98), 4, history=16)
    past = log_returns(walk(1, 16))
    calm, wild = (model.given(from_returns(k * past)).sample(999, seed=0) for k in (0.5, 2))
    assert 2 < log_returns(wild).std() / log_returns(calm).std() < 5
    with pytest.raises(DataError, match="history of 16 points, not 5"):
        model.given(walk(1, 5))


def test_a_history_brings_the_time_of_day():
    hours = np.arange(6001)
    returns = log_returns(walk(1, 6001)) * np.exp(np.cos(hours[:-1] * np.pi / 12))[:, None]
    data = from_returns(returns, hours * 3600, MONDAY)
    model = fit(data, 4, history=3, steps=150)
    past = replace(walk(1, 3), times=np.array([-7200, -3600, 0]))
    midnight, noon = (
        log_returns(model.given(replace(past, dates=MONDAY + shift)).sample(999, seed=0)).std()
        for shift in np.array([0, 12], "m8[h]")
    )
    assert midnight / noon > 1.8


def test_a_label_picks_its_regime():
    wild = np.arange(6000) % 4 == 0
    data = from_returns(log_returns(walk(6000, 8)) * np.where(wild, 3, 1)[:, None, None])
    model = fit(data, labels=np.where(wild, "wild", "calm")[:, None], steps=100)
    for label, volatility in (("calm", 0.01), ("wild", 0.03)):
        drawn = model.changed({"label": label}).sample(2000, seed=0)
        assert log_returns(drawn).std() == pytest.approx(volatility, rel=0.15)
    assert (model.sample(2000, seed=0).labels == "wild").mean() == pytest.approx(0.25, abs=0.05)


def test_irregular_times_give_the_volatility_of_their_mean_gap():
    gaps = np.random.default_rng(1).exponential(1, 8000)
    returns = log_returns(walk(1, 8001)) * np.sqrt(gaps)[:, None]
    drawn = log_returns(
        fit(from_returns(returns, np.r_[0, gaps.cumsum()]), steps=30).sample(4000, seed=0)
    )
    assert drawn.std() == pytest.approx(0.01, rel=0.05)
    # Row by row, the data's returns have a kurtosis of 6.
    assert (drawn**4).mean() / drawn.var() ** 2 < 3.5


def test_a_penalty_steers_the_paths_in_the_datas_units():
    model = fit(walk(2000, 8), penalty=lambda prices: (prices[:, -1].mean() - 101) ** 2 * 50)
    assert model.sample(4000, seed=0).values[:, -1].mean() == pytest.approx(101, abs=0.25)
    with pytest.raises(SettingError, match="penalty must return one number"):
        fit(walk(2000, 8), penalty=lambda prices: 1.0)


@pytest.mark.parametrize("loss", ["truncated", "gan"])
def test_the_rival_losses_push_a_wrong_drift_back(loss):
    learner = SdeLearner(*split(walk(2000, 8), 8), Architecture(), loss)
    batch, random = learner.training.batch(np.arange(1000)), np.random.default_rng(0)
    with torch.no_grad():
        learner.model.bias1[0] = 10
    before = learner.model(batch, 1, random).mean()
    for _ in range(60):
        learner.step(random)
    assert abs(learner.model(batch, 1, random).mean() - as_moves(batch).mean()) < before * 0.7


def test_a_steps_memory_does_not_grow_with_the_data():
    def peak(points):
        learner = SdeLearner(*split(walk(1, points), 32), Architecture())
        learner.step(np.random.default_rng(0))
        tracemalloc.start()
        learner.step(np.random.default_rng(0))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2_000_000) < 1.05 * peak(20_000)
