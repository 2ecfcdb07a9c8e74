import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from marketloom import Market, evaluate
from marketloom.core.errors import DataError, SettingError
from tests.realism.samples import walks


def bars(days):
    return days.to_frame().drop(columns=["path", "step"])


def series(paths):
    hours = pd.date_range("2020-01-01", periods=paths.values.shape[1], freq="h")
    return pd.DataFrame({"time": hours, "a": paths.values[0, :, 0], "b": paths.values[0, :, 1]})


@pytest.fixture(scope="module")
def market():
    return Market("abides")


@pytest.fixture(scope="module")
def real(market):
    return bars(market.sample(20, seed=99))


@dataclass
class Walk:
    """A user's model, whose paths go on from the last of `history` points."""

    history: int = 0
    first: float = 50.0

    def sample(self, n, *, seed, start=0):
        paths = walks(n, [seed, start], points=8)
        return replace(paths, values=paths.values / paths.values[:, :1] * self.first)

    def given(self, past):
        assert past.values.shape[1] == self.history
        return replace(self, first=past.values[0, -1])


def test_a_preset_passes_against_its_own_days_in_two_files(cli, real, tmp_path):
    files = [tmp_path / "early" / "X.csv", tmp_path / "late" / "X.csv"]
    for file, rows in zip(files, (real[:3900], real[3900:]), strict=True):
        file.parent.mkdir()
        rows.to_csv(file, index=False)
    arguments = ["evaluate", "abides", "--against", *files, "--out", tmp_path / "out", "-n", 64]
    outcome = cli(*arguments)
    assert outcome.status == 0, outcome.err
    assert outcome.out.startswith("The simulated days pass for real ones")
    saved = json.loads((tmp_path / "out" / "result.json").read_text())
    assert saved["comparison"]["counts"] == {"real": 20, "simulated": 64}
    assert "abides against X.csv and 1 more" in (tmp_path / "out" / "report.html").read_text()
    assert "--overwrite" in cli(*arguments).err


def test_a_changed_market_is_caught(market, real):
    result = evaluate(market, real, n=48, changes={"orders.size": 300})
    assert any(
        text.startswith("Too much is traded") for text in result["comparison"]["verdict"]["wrong"]
    )


def test_a_frame_of_coarser_bars_is_compared_at_its_own_length(market, real):
    coarse = bars(market.changed({"exchange.bar_seconds": 300}).sample(20, seed=1))
    comparison = evaluate(coarse, real)["comparison"]
    assert "5-minute bars" in comparison["description"]
    assert comparison["verdict"]["grade"] == "pass"


def test_lobster_files_add_the_order_level_facts(market, tmp_path):
    tables = market.tape(7, seed=5).lobster(levels=3)
    for kind, table in zip(("message", "orderbook"), tables, strict=True):
        name = f"X_2030-01-02_34200000_57600000_{kind}_3.csv"
        table.to_csv(tmp_path / name, header=False, index=False)
    result = evaluate(market, tmp_path, n=8)
    assert result["comparison"]["verdict"]["grade"] == "unknown"
    values = {row["name"]: row["values"] for row in result["orders"]["measures"]}
    for name in ("Limit orders", "Trades", "Mean trade size", "Spread"):
        assert values[name]["simulated"] == pytest.approx(values[name]["real"], rel=0.2)


def test_a_file_of_paths_is_compared_with_windows_of_a_series(tmp_path):
    walks(500, 1, points=8, volatility=0.02).to_frame().to_parquet(tmp_path / "paths.parquet")
    comparison = evaluate(tmp_path / "paths.parquet", series(walks(1, 0, points=800)))["comparison"]
    assert comparison["description"].startswith("793 real paths of 8 points")
    assert any(text.startswith("Prices move too much") for text in comparison["verdict"]["wrong"])


def test_a_conditional_model_is_judged_on_its_forecasts_too():
    result = evaluate(Walk(history=5), series(walks(1, 0, points=3000)))
    assert result["comparison"]["classifier"]["auc"] == pytest.approx(0.5, abs=0.05)
    assert result["forecasts"]["models"]["simulated"]["coverage_90"] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("model", "options", "error", "cause"),
    [
        (Walk(), {"length": 500}, DataError, "too few for paths of 500"),
        (Walk(), {"changes": {"a": 1}}, SettingError, "no settings"),
        (Walk(), {"n": 0}, SettingError, "-n must be"),
        (np.ones((3, 8, 2)), {"n": 5}, SettingError, "are for models"),
        (replace(walks(9, 0), channels=("a", "c")), {}, DataError, "have c, but the real"),
        ("missing.csv", {}, DataError, "missing.csv"),
    ],
)
def test_bad_input_is_named_and_leaves_no_output(model, options, error, cause, tmp_path):
    with pytest.raises(error, match=cause):
        evaluate(model, series(walks(1, 0, points=100)), out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_synthetic_paths_of_one_asset_come_with_volumes_or_a_column_each():
    prices = 100 * np.exp(np.random.default_rng(0).normal(0, 0.01, (65, 640)).cumsum(axis=1))
    dates = pd.bdate_range("2020", periods=640)
    real = pd.DataFrame({"date": dates, "close": prices[0]})
    wide = pd.DataFrame(prices[1:, :32].T, dates[:32]).add_prefix("run_").reset_index(names="date")
    path, step = np.indices((64, 32)).reshape(2, -1)
    long = pd.DataFrame({"path": path, "step": step, "close": prices[1:, :32].ravel(), "volume": 5})
    first, second = (evaluate(synthetic, real)["comparison"] for synthetic in (wide, long))
    assert first["facts"] == second["facts"]
    with pytest.raises(DataError, match="path, step and price"):
        evaluate(prices[1:, :32], real)
