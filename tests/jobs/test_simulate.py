import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import marketloom
from marketloom import data
from marketloom.core.days import built_like

COLUMNS = ["time", "open", "high", "low", "close", "volume", "trades", "mid", "spread"]


def test_a_simulation_imports_no_library_that_it_does_not_need(tmp_path):
    command = ["-X", "importtime", "-m", "marketloom", "simulate", "paper", "-n", "1"]
    command += ["--out", tmp_path / "day.parquet"]
    imports = subprocess.run([sys.executable, *command], capture_output=True, check=True).stderr
    assert not {b"torch", b"pandas", b"duckdb", b"matplotlib"} & set(imports.split())


def test_files_and_frames_hold_the_same_bars_on_successive_weekdays(cli, tmp_path):
    frame = marketloom.simulate("paper", 80, seed=2, changes={"noise.count": 50})
    assert list(frame) == COLUMNS
    assert list(frame["time"].dt.normalize().unique()) == list(pd.bdate_range("2030", periods=80))
    for name in ("a.csv", "a.parquet"):
        options = "-n", 80, "--seed", 2, "--set", "noise.count=50", "--out", tmp_path / name
        assert cli("simulate", "paper", *options).status == 0
    assert (tmp_path / "a.csv").read_text().splitlines()[1].startswith("2030-01-01 09:31:00,")
    from_csv = pd.read_csv(tmp_path / "a.csv", parse_dates=["time"])
    for table in (from_csv, pd.read_parquet(tmp_path / "a.parquet")):
        pd.testing.assert_frame_equal(table, frame, check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["paper", "recent.csv", "-n", 1], "put --given before it"),
        (["papr", "-n", 1], "not a model folder"),
        (["paper", "-n", 0], "-n must be"),
        (["paper", "-n", 10**9], "-n must be"),
        (["paper", "-n", 1, "--seed", -1], "seed must be"),
        (["paper", "-n", 1, "--set", "noise.count"], "NAME=VALUE"),
        (["abides", "-n", 1, "--set", "value.count=0"], "dead"),
        (["paper", "-n", 1, "--given", "recent.csv"], "--given needs a path model"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, tmp_path, arguments, message):
    outcome = cli("simulate", *arguments, "--out", tmp_path / "a.csv")
    assert outcome.status == 1
    assert message in outcome.err
    assert outcome.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_file_of_prices_drives_the_fundamental(tmp_path):
    stress = {"scenario.shock_time": "11:00", "scenario.shock_bp": -500}
    marketloom.simulate("equity", 1, tmp_path / "stress.csv", changes=stress)
    replay = marketloom.simulate("equity", 1, seed=7, fundamental=tmp_path / "stress.csv")
    given = pd.read_csv(tmp_path / "stress.csv")
    assert np.corrcoef(replay["mid"], given["mid"])[0, 1] > 0.99
    assert not np.array_equal(replay["volume"], given["volume"])


def test_our_lobster_files_read_back_as_the_same_days(cli, tmp_path):
    assert cli("tape", "abides", "--format", "lobster", "--out", tmp_path / "t").status == 0
    read = data.trading_days(tmp_path / "t" / "lobster").paths
    simulated = built_like(marketloom.load("abides").sample(1, seed=0), read)
    for name in ("close", "volume", "trades", "mid", "spread"):
        assert read.channel(name) == pytest.approx(simulated.channel(name))


def test_the_parquet_tape_holds_the_volume_of_the_bars(tmp_path):
    marketloom.tape("paper", 2, tmp_path / "t", levels=2)
    trades, depth = (pd.read_parquet(tmp_path / "t" / name) for name in ("trades", "depth"))
    assert trades["size"].sum() == marketloom.simulate("paper", 2)["volume"].sum()
    assert not (depth["bid_price_1"] >= depth["ask_price_1"]).any()


def test_paths_keep_a_time_that_is_only_a_number():
    times, rng = np.array([0, 0.1, 0.25, 0.5, 0.6, 1.0, 1.5, 2.0]), np.random.default_rng(0)
    moves = rng.normal(0, 0.1, (300, 8, 1)) * np.sqrt(np.diff(times, prepend=0))[:, None]
    prices = np.exp(moves.cumsum(axis=1))
    table = marketloom.Paths(prices, times, ["price"]).to_frame()
    drawn = marketloom.simulate(marketloom.fit(table, model="gbm").model, 2)
    assert drawn["time"].to_numpy() == pytest.approx(np.tile(times, 2))
