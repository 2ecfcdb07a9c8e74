import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import marketloom
from marketloom.calibration import make_objective
from marketloom.core.errors import DataError, ModelError, SettingError
from marketloom.core.folder import Saved, write_model
from marketloom.data import trading_days
from marketloom.jobs.fitting.gan_conditions import return_distance
from marketloom.neural.gan import Critic
from marketloom.realism import day_facts
from tests.neural.gan.samples import made_days


def one_symbol(**changes):
    return made_days(**changes).paths[1::2]


def test_it_learns_returns_and_their_link_with_volume(fitted):
    days = fitted.model.sample(256, seed=1)
    assert return_distance(made_days(128, seed=5).paths, days, 1) < 0.05
    assert day_facts(days)["volume_volatility"].mean() > 0.4
    assert fitted.html.count("The stopping condition on") == 3


def test_a_day_depends_only_on_seed_and_number_and_survives_saving(fitted):
    whole = fitted.model.sample(40, seed=3)
    part = marketloom.load(fitted.folder).sample(7, seed=3, start=29)
    assert np.array_equal(whole.values[29:36], part.values)
    assert np.array_equal(whole.labels[29:36], part.labels)
    assert len(np.unique(whole.values, axis=0)) == 40
    assert not np.array_equal(whole.values, fitted.model.sample(40, seed=4).values)


def test_simulate_writes_bars_of_a_chosen_symbol(fitted, cli, tmp_path):
    out = tmp_path / "bars.csv"
    assert cli("simulate", fitted.folder, "-n", 6, "--out", out, "--set", "symbol=WILD").status == 0
    bars = pd.read_csv(out)
    assert list(bars) == ["time", "close", "volume", "symbol", "generated_by"]
    assert bars.time[0] == "2030-01-01 10:00:00"
    assert bars.time.is_monotonic_increasing
    assert bars.volume.dtype == np.int64
    assert bars.close.between(130, 170).all()
    np.testing.assert_allclose(bars.close, bars.close.round(2))


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_written_bars_are_read_back_as_they_were_drawn(fitted, tmp_path, ending):
    marketloom.simulate(fitted.folder, 9, tmp_path / f"bars.{ending}", seed=1)
    read, drawn = trading_days(tmp_path / f"bars.{ending}").session, fitted.model.sample(9, seed=1)
    assert np.array_equal(read.times, drawn.times)
    np.testing.assert_allclose(read.values, drawn.values)


def test_evaluate_takes_it_as_days(fitted):
    found = marketloom.evaluate(fitted.folder, made_days(seed=2), n=64)["comparison"]
    volatility = next(fact for fact in found["facts"] if fact["key"] == "volatility")
    assert volatility["simulated"] == pytest.approx(volatility["real"], rel=0.15)


def test_prices_alone_are_enough():
    days = made_days()
    prices = replace(days, session=days.session.select(["close"]))
    assert marketloom.fit(prices, model="gan", steps=2).model.sample(1).channels == ("close",)


def test_the_discriminator_objective_is_equation_one(fitted):
    real, other = one_symbol(), one_symbol(seed=1, volume=3)
    scores = make_objective("discriminator", real, fitted.folder).scores(other)
    np.testing.assert_allclose(scores, 1 - Critic(fitted.model, real)(other)[1].mean())


def test_the_features_objective_is_lowest_at_the_truth_and_pickles(fitted):
    objective = pickle.loads(pickle.dumps(make_objective("features", one_symbol(), fitted.folder)))
    changes = [{}, {"volume": 0.8}, {"volume": 1.25}, {"volatility": 0.8}, {"volatility": 1.25}]
    scores = [objective.scores(one_symbol(seed=1, **change)).mean() for change in changes]
    assert np.argmin(scores) == 0


def test_days_that_the_gan_cannot_score_are_refused(fitted, tmp_path):
    with pytest.raises(DataError, match="bars of 60 s"):
        make_objective("features", one_symbol(bar_seconds=300), fitted.folder)
    with pytest.raises(DataError, match="needs volumes"):
        make_objective("features", one_symbol().select(["close"]), fitted.folder)
    write_model(tmp_path, Saved("market", {}, {}))
    with pytest.raises(ModelError, match="not a GAN"):
        make_objective("discriminator", one_symbol(), tmp_path)


def test_bad_requests_are_refused(fitted):
    with pytest.raises(DataError, match="at least 15 days"):
        marketloom.fit(made_days(6), model="gan")
    with pytest.raises(DataError, match="16 to 1,500 bars"):
        marketloom.fit(replace(made_days(), window=(36_000, 36_600)), model="gan")
    for option in ({"latent": 0}, {"history": 3}, {"steps": 0}):
        with pytest.raises(SettingError, match=next(iter(option))):
            marketloom.fit(made_days(), model="gan", **option)
    with pytest.raises(SettingError, match="one of CALM, WILD"):
        fitted.model.changed({"symbol": "X"})


def test_calibrate_trains_its_own_gan_without_the_held_back_days(monkeypatch):
    seen = []

    def briefly(days, out, **options):
        seen.append(len(days))
        return marketloom.fit(days, out, steps=2, **options)

    monkeypatch.setattr("marketloom.jobs.calibrating.search.fit", briefly)
    market = marketloom.Market("paper").changed({"exchange.close": "10:30"})
    options = {"vary": {"orders.size": (25, 400)}, "objective": "features", "budget": 200}
    result = marketloom.calibrate(marketloom.simulate(market, 24), market=market, **options)
    assert seen == [result["days"]["fitted"]] == [18]
    assert result["parameters"]["orders.size"] == pytest.approx(100, rel=0.2)
