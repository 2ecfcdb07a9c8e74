import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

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


PRICES = 100 * np.exp(np.random.default_rng(0).normal(0, 0.01, (65, 640)).cumsum(axis=1))
DATES = pd.bdate_range("2020", periods=640)
HISTORY = pd.DataFrame({"date": DATES, "close": PRICES[0]})
PATHS = PRICES[1:, :32]
RUN, STEP = np.indices(PATHS.shape).reshape(2, -1)


def saved(file, frame, **options):
    frame.to_csv(file := file / "synthetic.csv", **options)
    return file


def long(**columns):
    return pd.DataFrame(columns | {"Price": PATHS.ravel()})


SHAPES = {
    "a row each": lambda _: PATHS,
    "a column each": lambda _: PATHS.T,
    "a frame": lambda _: pd.DataFrame(PATHS.T),
    "dated columns": lambda _: pd.DataFrame(PATHS.T, DATES[:32]).add_prefix("run_")[::-1],
    "named columns": lambda _: pd.DataFrame(PATHS.T, DATES[:32]).add_suffix("th"),
    "no header": lambda at: saved(at, pd.DataFrame(PATHS), header=False, index=False),
    "numbers as a header": lambda at: saved(at, pd.DataFrame(PATHS), index=False),
    "numbers as an index": lambda at: saved(at, pd.DataFrame(PATHS.T), header=False),
    "a step column": lambda at: saved(at, pd.DataFrame(PATHS.T).rename_axis("step")),
    "with volume": lambda _: long(path=RUN, step=STEP + 1, volume=5),
    "sim and t": lambda at: saved(at, long(sim=RUN, t=STEP), index=False),
    "scenario and date": lambda _: long(scenario_id=RUN, date=DATES[STEP]).sample(
        frac=1, random_state=0
    ),
}


@pytest.fixture(scope="module")
def expected_facts():
    return evaluate(PATHS[..., None], HISTORY)["comparison"]["facts"]


@pytest.mark.parametrize("shape", SHAPES)
def test_synthetic_paths_give_one_result_in_any_shape(shape, expected_facts, tmp_path):
    comparison = evaluate(SHAPES[shape](tmp_path), HISTORY)["comparison"]
    assert comparison["counts"] == {"real": 609, "simulated": 64}
    for fact, expected in zip(comparison["facts"], expected_facts, strict=True):
        assert fact["simulated"] == pytest.approx(expected["simulated"])


def test_the_real_side_may_be_an_array_of_sliding_windows(expected_facts):
    facts = evaluate(PATHS, sliding_window_view(PRICES[0], 32))["comparison"]["facts"]
    assert [fact["shift"] for fact in facts] == [fact["shift"] for fact in expected_facts]


def test_the_columns_of_two_long_arrays_stay_assets():
    comparison = evaluate(PRICES[:8].T, PRICES[8:16].T, length=8)["comparison"]
    assert comparison["facts"][-1]["name"] == "Returns of x7 with x8"


def test_an_arrays_channels_are_the_real_series_in_order():
    result = evaluate(walks(50, 1).values * [1, 2], series(walks(1, 0, points=800)))
    assert "took x1, x2 as a, b, in that order" in result["notes"]


def test_paths_as_long_as_the_real_history_are_compared_in_pieces():
    comparison = evaluate(PRICES[1:], HISTORY)["comparison"]
    assert comparison["counts"] == {"real": 609, "simulated": 64 * 20}
    assert comparison["verdict"]["grade"] == "pass"


@pytest.mark.parametrize(
    ("synthetic", "cause"),
    [
        (np.diff(np.log(PATHS)), "which way time runs"),
        (np.diff(np.log(PATHS))[..., None], "turn them into prices"),
        (np.where(PATHS[2, 4] == PATHS, np.nan, PATHS), "row 3 of numbered column 5"),
        (PATHS[:3].T, "if each is a path"),
    ],
)
def test_synthetic_paths_that_are_not_whole_prices_are_refused(synthetic, cause):
    with pytest.raises(DataError, match=cause):
        evaluate(synthetic, HISTORY)


def test_returns_on_both_sides_are_judged_as_the_paths_that_they_make(expected_facts):
    simulated, real = (100 * np.diff(np.log(x), prepend=0) for x in (PATHS, PRICES[0]))
    facts = evaluate(simulated[:, 1:, None], real[1:])["comparison"]["facts"]
    for side in ("real", "simulated"):
        assert facts[0][side] == pytest.approx(expected_facts[0][side], rel=0.02)


def test_an_option_is_not_offered_for_the_simulated_file(tmp_path):
    file = saved(tmp_path, long(draw=RUN, t=STEP), index=False)
    with pytest.raises(DataError, match="change the simulated data instead"):
        evaluate(file, HISTORY)


def test_bars_without_volume_or_without_times_are_still_days(market, real):
    days = market.sample(20, seed=1)
    bare, rows = (evaluate(x, real) for x in (bars(days)[["time", "close"]], days.channel("close")))
    assert bare["comparison"]["kind"] == "days"
    assert bare["comparison"]["facts"] == rows["comparison"]["facts"]
    assert evaluate(bars(days), real, length=32)["comparison"]["kind"] == "paths"


def futures_curve(seed):
    random = np.random.default_rng(seed)
    level, slope = random.normal(size=(2, 300, 1)).cumsum(axis=1)
    prices = 80 + level + np.arange(10) * (0.3 + 0.01 * slope) + random.normal(0, 0.01, (300, 10))
    dates = pd.bdate_range("2020-01-01", periods=300, name="date")
    return pd.DataFrame(prices, dates, [f"CL{n}" for n in range(1, 11)])


@pytest.mark.parametrize(
    "simulated_and_real",
    [
        lambda a, b: (a, b),
        lambda a, b: (a[["CL1"]], b),
        lambda a, b: (a, b.mask(b == b.iloc[5, 3])),
        lambda a, b: (0 * a + np.random.default_rng(n).normal(size=a.shape) for n in (0, 1)),
    ],
    ids=["curves", "one by name", "a hole", "returns"],
)
def test_numbered_assets_are_not_taken_for_paths(simulated_and_real):
    result = evaluate(*simulated_and_real(futures_curve(0), futures_curve(1)), length=8)
    assert "as a path" not in str(result["notes"])
    assert result["comparison"]["counts"]["real"] in range(290, 294)
