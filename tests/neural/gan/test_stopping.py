from dataclasses import replace

import numpy as np
import pytest

from marketloom.core.days import volumes
from marketloom.jobs.fitting.gan_conditions import Conditions
from marketloom.neural.gan import Architecture, DayGAN
from marketloom.neural.gan.fitting import fit_gan
from tests.neural.gan.samples import made_days

REAL = made_days().paths


def scripted(shortfalls):
    left = iter(shortfalls)
    return lambda gan: {"shortfall": next(left)}


def test_training_stops_at_two_good_checks_in_a_row_but_not_at_its_start():
    judge = scripted([0.5, 0.5, 0.5, 2, 0.9, 2, 0.8, 0.9, 0.1, 0.1])
    _, checks, kept = fit_gan(REAL, Architecture(), judge, steps=20)
    assert kept == checks[-1]["step"] == 16


def test_a_run_that_never_converges_keeps_its_best_check():
    shortfalls, seen = iter([9, 9, 9, 9, 5, 2, 3, 4, 5, 6]), []

    def judge(gan):
        seen.append(gan.sample(2).values)
        return {"shortfall": next(shortfalls)}

    gan, _, kept = fit_gan(REAL, Architecture(), judge, steps=20)
    assert kept == 12
    assert np.array_equal(gan.sample(2).values, seen[5])


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def run(shortfalls, checkpoints):
        judge = scripted(shortfalls)
        return fit_gan(REAL, Architecture(), judge, steps=10, checkpoints=checkpoints)

    shortfalls = list(range(12, 2, -1))
    whole, checks, _ = run(shortfalls, None)
    with pytest.raises(StopIteration):
        run(shortfalls[:4], tmp_path)
    resumed, resumed_checks, _ = run(shortfalls[4:], tmp_path)
    assert resumed_checks == checks
    arrays = resumed.saved().arrays
    assert all(np.array_equal(a, arrays[name]) for name, a in whole.saved().arrays.items())


def without_link(days):
    days = replace(days, values=days.values.copy())
    volumes(days)[:] = volumes(days)[:, ::-1].copy()
    return days


FRESH = made_days(256, seed=1).paths


@pytest.mark.parametrize(
    ("days", "faults"),
    [
        (FRESH, set()),
        (REAL, {"copied"}),
        (FRESH[np.arange(512) % 2], {"variety"}),
        (without_link(FRESH), {"correlation"}),
        (made_days(256, seed=1, volatility=2).paths, {"returns", "slow_returns", "score_distance"}),
    ],
    ids=["right", "memorised", "collapsed", "unlinked", "wild"],
)
def test_the_conditions_name_each_fault(fitted, monkeypatch, days, faults):
    monkeypatch.setattr(DayGAN, "sample", lambda *_, **__: days)
    conditions = Conditions(REAL)
    shortfalls = conditions.shortfalls(conditions(fitted.model))
    failed = {key for key, shortfall in shortfalls.items() if shortfall > 1}
    assert failed >= faults
    assert faults or not {key for key in failed if "score" not in key}
