import json
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import marketloom
from marketloom import Market
from marketloom.data import Reading, trading_days
from marketloom.jobs.calibrating.fine_bars import merged
from marketloom.jobs.calibrating.parts import read_parts

PAPER = ("--market", "paper")
FEW_AGENTS = {"noise.count": 600, "value.count": 30, "orders.size": 250.0}


def bars(changes, days, seed=0):
    table = Market("paper").changed(FEW_AGENTS | changes).sample(days, seed=seed).to_frame()
    return table[["time", "close", "volume"]]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bars")
    bars({"exchange.price": 40.0}, 16).to_csv(folder / "CALM.csv", index=False)
    bars({"fundamental.volatility_bp": 250.0}, 16).to_csv(folder / "WILD.csv", index=False)
    Market("paper").changed(FEW_AGENTS).save(folder)
    return folder


def test_the_default_fit_matches_the_data_and_imports_no_torch(files, tmp_path):
    script = "import sys, marketloom as m; m.calibrate(sys.argv[1], out=sys.argv[2], "
    script += "market='paper', budget=500); sys.exit('torch' in sys.modules)"
    command = [sys.executable, "-c", script, files / "CALM.csv", tmp_path / "fit"]
    subprocess.run(command, check=True, env=os.environ | {"MARKETLOOM_THREADS": "2"})

    result = json.loads((tmp_path / "fit" / "result.json").read_text())
    assert set(result["parameters"]) == {*FEW_AGENTS, "fundamental.volatility_bp"}
    assert result["days"] == {"fitted": 12, "held_back": 4}
    facts = {fact["key"]: fact for fact in result["comparison"]["facts"]}
    for key in ("volatility", "volume"):
        assert facts[key]["simulated"] == pytest.approx(facts[key]["real"], rel=0.1)
    settings = marketloom.load(tmp_path / "fit").settings
    assert settings.exchange.price == pytest.approx(40, rel=0.01)
    for name, value in result["parameters"].items():
        low, high = result["intervals"][name]
        assert low <= settings.get(name) == value <= high


def test_a_grid_finds_the_true_cell_and_keeps_the_other_settings(cli, files, tmp_path):
    vary = ("--vary", "noise.count=200,600,1800", "--vary", "value.count=10:50")
    options = ("--market", files / "market.toml", "--search", "grid", "--budget", 200, *vary)
    outcome = cli("calibrate", files / "CALM.csv", "--out", tmp_path / "fit", *options)
    assert outcome.status == 0
    assert "90% interval" in outcome.out
    settings = marketloom.load(tmp_path / "fit").settings
    assert {name: settings.get(name) for name in FEW_AGENTS} == FEW_AGENTS

    again = cli("calibrate", files / "CALM.csv", "--out", tmp_path / "fit", *options)
    assert (again.status, again.err.count("\n")) == (1, 1)
    assert "--overwrite" in again.err


def test_a_truth_outside_the_range_is_at_the_edge_and_nothing_fits(files):
    options = {"market": files / "market.toml", "vary": {"value.count": (5, 20)}, "budget": 200}
    findings = marketloom.calibrate(files / "CALM.csv", **options)["findings"]
    assert findings["at_edge"] == {"value.count": "high"}
    assert not findings["fits"]


def test_symbols_are_calibrated_apart_and_compared(files, tmp_path):
    name = "fundamental.volatility_bp"
    frames = {"../<b>": pd.read_csv(files / "CALM.csv"), "WILD": pd.read_csv(files / "WILD.csv")}
    options = {"market": files / "market.toml", "vary": [name], "budget": 200}
    result = marketloom.calibrate(frames, out=tmp_path / "fit", by="symbol", **options)
    found = {label: part["parameters"][name] for label, part in result["parts"].items()}
    assert found == pytest.approx({"_b_": 100, "WILD": 250}, rel=0.1)
    assert marketloom.load(tmp_path / "fit" / "WILD").settings.get(name) == found["WILD"]
    assert f"differ by more than their intervals: {name}" in result.html

    (tmp_path / "fit" / "WILD" / "notes.txt").write_text("mine")
    marketloom.calibrate(frames["WILD"], out=tmp_path / "fit", overwrite=True, **options)
    assert [file.name for file in (tmp_path / "fit").glob("*/*")] == ["notes.txt"]


def test_periods_with_too_few_days_are_left_out(files, caplog):
    parts = read_parts(files / "CALM.csv", Reading(), True, "week")
    assert {name: len(days) for name, days in parts.items()} == {"2030-01-07": 5, "2030-01-14": 5}
    assert "2029-12-31 is left out" in caplog.text


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda table: table[:0], (), "no rows"),
        (lambda table: table.drop(columns="volume"), (), "no volume column"),
        (lambda table: table.assign(close=5.0), (), "flat"),
        (lambda table: table[: 3 * 390], (), "too few days"),
        (None, ("--market", "equity", "--bar-seconds", "3600"), "at least 13 points"),
        (None, ("--vary", "noise.cuont=1:5"), "did you mean noise.count?"),
        (None, ("--vary", "noise.count=-5:5"), "noise.count should be greater"),
        (None, ("--vary", "noise.count=0.5:5"), "whole numbers"),
        (None, ("--vary", "noise.count=5"), "NAME=LOW:HIGH"),
        (None, ("--vary", "noise.order_type=1:2"), "not a number"),
        (None, ("--vary", "momentum.count"), "no default range"),
        (None, ("--search", "random"), "cma, grid"),
        (None, ("--holdout", "0.9"), "holdout"),
        (None, ("--by", "symbol"), "two or more parts"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, files, tmp_path, change, options, words):
    data = files / "CALM.csv"
    if change:
        change(pd.read_csv(data)).to_csv(data := tmp_path / "bad.csv", index=False)
    outcome = cli("calibrate", data, "--out", tmp_path / "out" / "fit", *PAPER, *options)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert words in outcome.err
    assert not list(tmp_path.glob("out/*"))


def test_the_demo_recovers_its_hidden_parameters_and_says_they_are_simulated(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "marketloom.jobs.demo.calibrate", partial(marketloom.calibrate, budget=1000)
    )
    (tmp_path / "marketloom-demo").mkdir()
    outcome = cli("demo")
    assert outcome.status == 0
    assert "simulated, not real" in outcome.out
    result = json.loads((tmp_path / "marketloom-demo-2" / "result.json").read_text())
    assert result["parameters"] == pytest.approx(result["truth"], rel=0.1)
    assert result["findings"]["fits"]


def test_the_paper_market_cannot_match_a_real_stock(shared):
    data = shared / "data/minute/dow_2018/fit/KO.csv"
    result = marketloom.calibrate(data, market="paper", budget=500)
    assert repr(result).startswith("Nothing in the range fits")
    facts = {fact["key"]: fact for fact in result["comparison"]["facts"]}
    for key in ("volatility", "volume"):
        assert facts[key]["simulated"] == pytest.approx(facts[key]["training"], rel=0.2)


def test_second_bars_merge_into_the_markets_own_minute_bars():
    seconds, minutes = (trading_days(bars({"exchange.bar_seconds": n}, 2)) for n in (1, 60))
    np.testing.assert_array_equal(merged(seconds).paths.values, minutes.paths.values)
    assert merged(minutes) is minutes


def test_a_fit_to_fine_bars_gives_and_reports_fine_bars(files):
    fine = bars({"exchange.bar_seconds": 20, "fundamental.volatility_bp": 200.0}, 8)
    vary = {"fundamental.volatility_bp": (50, 200, 800)}
    result = marketloom.calibrate(
        fine, market=files / "market.toml", vary=vary, search="grid", budget=200
    )
    assert result["parameters"] == {"fundamental.volatility_bp": 200}
    assert result.model.settings.exchange.bar_seconds == 20
    [volume] = (fact for fact in result["comparison"]["facts"] if fact["key"] == "volume")
    assert volume["simulated"] == pytest.approx(fine.volume.mean(), rel=0.2)
