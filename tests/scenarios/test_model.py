"""What every scenario model promises."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketloom import load
from marketloom.baselines import BASELINES
from marketloom.core.errors import DataError, SettingError
from marketloom.core.folder import write_model
from marketloom.core.paths import Paths
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import fit_sde
from marketloom.scenarios import split
from tests.scenarios.samples import MONDAY, business_days, log_returns, walk

SERIES = business_days(1000, channels=2)
SDES = {"euler": Architecture(), "heun": Architecture(solver="reversible-heun", jumps=True)}
EVERY = [*BASELINES, *SDES]


@cache
def fitted(name):
    parts = split(SERIES, 12)
    return fit_sde(*parts, SDES[name], steps=1)[0] if name in SDES else BASELINES[name].fit(*parts)


@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=8)
@given(start=st.integers(0, 400), n=st.integers(1, 200), seed=st.sampled_from([0, 2**64 - 1]))
def test_a_path_depends_only_on_its_seed_and_number(name, start, n, seed):
    whole = fitted(name).sample(600, seed=seed).values
    part = fitted(name).sample(n, seed=seed, start=start).values
    assert np.array_equal(part, whole[start : start + n])
    assert len(np.unique(whole[:, 1:].reshape(600, -1), axis=0)) > 590
    assert not np.array_equal(whole, fitted(name).sample(600, seed=1).values)


@pytest.mark.parametrize("name", EVERY)
def test_a_saved_model_draws_the_same_paths(name, tmp_path):
    write_model(tmp_path, fitted(name).saved())
    before, after = (model.sample(9, seed=3) for model in (fitted(name), load(tmp_path)))
    assert before.to_frame().equals(after.to_frame())


@pytest.mark.parametrize("name", EVERY)
def test_paths_continue_the_series_on_business_days(name):
    for model, series in (
        (fitted(name), SERIES),
        (fitted(name).given(SERIES.points(slice(40))), SERIES.points(slice(40))),
    ):
        paths = model.sample(2000, seed=0)
        last = series.stamps()[0, -1].astype("M8[D]")
        assert (paths.values[:, 0] == series.values[0, -1]).all()
        assert (paths.stamps() == np.busday_offset(last, np.arange(12))).all()
        assert log_returns(paths).std() == pytest.approx(0.01, rel=0.15)


@pytest.mark.parametrize("name", ["gbm", "euler", "heun"])
@pytest.mark.parametrize(
    ("changes", "points"),
    [({"length": 41}, 41), ({"length": 81, "step": 0.5}, 81), ({"grid": [0.3, 5, 40]}, 4)],
)
def test_any_grid_gives_the_variance_of_its_horizon(name, changes, points):
    paths = fitted(name).changed(changes).sample(2000, seed=0)
    assert paths.values.shape[1] == points
    assert (np.diff(paths.times) > 0).all()
    assert paths.times[-1] == 8 * 7 * 86_400
    assert log_returns(paths).sum(axis=1).std() == pytest.approx(0.01 * 40**0.5, rel=0.15)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lenght": 3}, "unknown setting lenght"),
        ({"length": 1}, "length must be"),
        ({"step": 0}, "step must be a positive"),
        ({"step": "a"}, "step must be a positive"),
        ({"step": 1e9}, "at most 100,000"),
        ({"grid": [3, 2]}, "increasing"),
        ({"grid": [[1, 2]]}, "increasing"),
        ({"grid": [1], "length": 4}, "either"),
        ({"step": 0.5}, "whole steps"),
        ({"label": "calm"}, "without --label"),
    ],
)
def test_bad_changes_are_refused(changes, message):
    with pytest.raises(SettingError, match=message):
        fitted("garch").changed(changes)


@pytest.mark.parametrize(
    ("history", "message"),
    [
        (walk(1, 20, 1), "has A, but the model also needs B"),
        (walk(2, 20, 2), "one series"),
        (walk(1, 20, 2, first=-1), "not positive"),
        (walk(1, 20, 2, times=np.arange(20) * 60, dates=MONDAY), "60 s apart"),
    ],
)
def test_a_history_unlike_the_data_is_refused(history, message):
    with pytest.raises(DataError, match=message):
        fitted("gbm").given(history)


def test_a_channel_that_crosses_zero_keeps_its_units():
    values = 50 * np.random.default_rng(0).standard_normal((1, 2000, 1)).cumsum(axis=1)
    series = Paths(values - values.mean(), np.arange(2000), ["spread"])
    paths = BASELINES["gbm"].fit(*split(series, 16)).sample(500, seed=0)
    assert np.diff(paths.values, axis=1).std() == pytest.approx(50, rel=0.05)
