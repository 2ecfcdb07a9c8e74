import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import marketloom
from marketloom.core.errors import ModelError
from marketloom.scenarios import ecb_rates
from tests.scenarios.samples import business_days


@pytest.fixture
def prices(tmp_path):
    table = business_days(600).to_frame()[["time", "A"]]
    table["regime"] = np.where(table.index // 50 % 2, "odd", "even")
    table.to_csv(tmp_path / "prices.csv", index=False)
    return tmp_path / "prices.csv"


def test_fit_then_simulate_in_a_new_process(tmp_path):
    result = marketloom.fit(ecb_rates(), tmp_path / "model", length=8, steps=3)
    assert {"GARCH", "block bootstrap"} < result["comparison"]["errors"].keys()
    assert "Source: ECB statistics" in (tmp_path / "model/report.html").read_text()
    command = ["simulate", "model", "-n", "300", "--seed", "4", "--out", "paths.parquet"]
    subprocess.run([sys.executable, "-m", "marketloom", *command], cwd=tmp_path, check=True)
    written = pd.read_parquet(tmp_path / "paths.parquet")
    assert list(written) == ["path", "step", "time", "USD", "JPY"]
    wanted = result.model.sample(300, seed=4).values.reshape(-1, 2)
    assert np.array_equal(written[["USD", "JPY"]], wanted)


def test_a_conditional_model_continues_recent_data(cli, prices, tmp_path):
    options = ("--history", 8, "--length", 4, "--label", "regime", "--steps", 2)
    assert cli("fit", prices, "--out", tmp_path / "model", *options).status == 0
    forecasts = json.loads((tmp_path / "model/result.json").read_text())["forecasts"]
    assert 0.75 < forecasts["models"]["simulated"]["coverage_90"] < 1
    recent = pd.read_csv(prices)[:20]
    paths = marketloom.simulate(tmp_path / "model", 1, given=recent, changes={"label": "odd"})
    assert paths["A"][0] == recent["A"][19]
    assert paths["time"].dt.day.tolist() == [26, 29, 30, 31]


def test_one_row_of_todays_prices_is_enough_to_continue_from():
    today = pd.DataFrame({"time": ["2031-03-07 14:15"], "JPY": [150.0], "USD": [1.25]})
    model = marketloom.fit(ecb_rates(), model="gbm", length=2).model
    paths = marketloom.simulate(model, 1, given=today)
    assert paths.loc[0, ["USD", "JPY"]].tolist() == [1.25, 150]
    assert paths["time"].dt.strftime("%d %H:%M").tolist() == ["07 14:15", "10 14:15"]


def test_an_interrupted_fit_resumes_to_the_same_model(prices, tmp_path):
    calls = []  # one to check the penalty, then twice: 3 steps and 8 blocks of validation

    def penalty(paths):
        calls.append(1)
        if len(calls) == 1 + 3 + 8 + 2:
            raise KeyboardInterrupt
        return 1e-3 * paths.std()

    options = {"length": 4, "steps": 6, "penalty": penalty}
    with pytest.raises(KeyboardInterrupt):
        marketloom.fit(prices, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()
    resumed = marketloom.fit(prices, tmp_path / "model", **options).model
    assert len(calls) == 14 + 1 + 3 + 8
    whole = marketloom.fit(prices, **options).model
    assert np.array_equal(resumed.sample(5, seed=0).values, whole.sample(5, seed=0).values)


def test_a_diverged_fit_leaves_the_earlier_model(prices, tmp_path):
    marketloom.fit(prices, tmp_path / "model", model="gbm", length=4)
    with pytest.raises(ModelError, match="no model was saved"):
        marketloom.fit(
            prices, tmp_path / "model", length=4, overwrite=True, penalty=lambda x: x.sum() / 0
        )
    assert marketloom.load(tmp_path / "model").kind == "baseline.gbm"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "need 640 rows and there are 600"),
        (("--model", "heston"), "unknown model 'heston'"),
        (("--model", "garch", "--jumps"), "garch has no setting jumps"),
        (("--set", "solver=rk4"), "solver must be euler or reversible-heun"),
        (("--set", "solver=[1]"), "solver must be euler or reversible-heun"),
        (("--set", "history='a'"), "history must be a whole number"),
        (("--set", "seed=1"), "seed cannot be given with --set"),
        (("--length", 8, "--steps", 0), "steps must be a whole number"),
        (("--length", 8, "--history", -1), "history must be a whole number"),
        (("--length", 8, "--label", "mood"), "mood"),
        (("--length", 8, "--history", 8, "--model", "sde-gan"), "only --model sde is conditional"),
    ],
)
def test_bad_requests_get_one_line(cli, prices, tmp_path, options, message):
    outcome = cli("fit", prices, "--out", tmp_path / "model", *options)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert not (tmp_path / "model").exists()
