import numpy as np
import pandas as pd
import pytest

from marketloom.core.errors import DataError
from marketloom.data import Reading, read
from marketloom.data.cutting.tick import infer_tick
from tests.data.made import assert_same, daily_bars, minute_bars, trades


@pytest.mark.parametrize("factor", [0, -1, 0.1, 1.05, 100])
@pytest.mark.parametrize("rows", [[200], [200, 201], [200, 205]])
def test_bad_ticks_are_dropped(factor, rows):
    frame = minute_bars()
    frame.loc[rows, "close"] *= factor
    (series,) = read(frame)
    assert_same(series, frame.drop(rows))
    assert sum(series.dropped.values()) == len(rows)
    assert len(read(frame, Reading(raw=True))[0]) == len(frame)


def test_a_last_line_cut_short_is_dropped(tmp_path):
    frame = minute_bars(1)[["time", "close"]]
    (tmp_path / "a.csv").write_text(frame.to_csv(index=False).rpartition(".")[0][:-1])
    assert_same(read(tmp_path / "a.csv")[0], frame[:-1])


def test_a_crash_and_heavy_tails_stay():
    frame = daily_bars(3000)
    moves = np.random.default_rng(1).standard_t(3, 3000) * 0.006
    moves[1000:1010] = [-0.05, 0.04, -0.09, 0.07, -0.2, 0.19, -0.06, 0.05, -0.04, 0.06]
    frame["close"] = 100 * np.exp(moves.cumsum())
    assert_same(read(frame)[0], frame, "date")


def test_rates_may_pass_through_zero():
    frame = daily_bars().assign(rate=np.linspace(-0.2, 2, 200).round(1))[["date", "rate"]]
    assert_same(read(frame)[0], frame, "date", "rate")


@pytest.mark.parametrize("ratio", [1.5, 2, 7, 20, 0.1])
@pytest.mark.parametrize(("make", "row"), [(daily_bars, 120), (minute_bars, 780)])
def test_splits_are_undone(ratio, make, row):
    true = make().astype({"volume": float})
    frame = true.copy()
    frame.loc[: row - 1, "close"] *= ratio
    frame.loc[: row - 1, "volume"] /= ratio
    (series,) = read(frame)
    np.testing.assert_allclose(series.prices, true.close)
    np.testing.assert_allclose(series.columns["volume"], true.volume)
    assert any("split" in note for note in series.notes)


@pytest.mark.parametrize("evidence", ["volume", "adjusted"])
def test_a_real_halving_is_no_split(evidence):
    frame = daily_bars()
    frame.loc[120:, "close"] /= 2
    if evidence == "volume":
        frame.loc[120, "volume"] *= 15
    else:
        frame["Adj Close"] = frame.close * 0.9
    (series,) = read(frame)
    assert_same(series, frame, "date")
    assert any("kept a move" in note for note in series.notes)


def test_files_of_one_symbol_join(tmp_path):
    frame = minute_bars(4)
    frame[:900].to_csv(tmp_path / "ACME_2021-03-15.csv")
    frame[700:].to_parquet(tmp_path / "ACME_2021-03-16.parquet")
    minute_bars(seed=1).to_csv(tmp_path / "OTHER_2021-03.csv")
    acme, other = read(tmp_path)
    assert (acme.name, other.name) == ("ACME", "OTHER")
    assert_same(acme, frame)


def test_ticks_in_two_files_count_once(tmp_path):
    frame = trades(2000)
    frame[:1500].to_csv(tmp_path / "a.csv")
    frame[1000:].to_csv(tmp_path / "b.csv")
    assert_same(read(tmp_path, Reading(name="ACME"))[0], frame, price="price")


def test_files_with_one_name_and_other_prices_stay_apart(tmp_path):
    for seed, folder in enumerate("AB"):
        (tmp_path / folder).mkdir()
        minute_bars(seed=seed).to_csv(tmp_path / folder / "bars.csv")
    assert [series.name for series in read(tmp_path)] == ["A/bars", "B/bars"]
    with pytest.raises(DataError, match="different prices"):
        read(tmp_path, Reading(name="A"))


def test_ticks_on_one_stamp_keep_their_order_when_newest_first():
    frame = trades(2000, days=1)
    frame["time"] = frame.time.dt.floor("min")
    assert_same(read(frame[::-1])[0], frame, price="price")


def test_quotes_carry_a_blank_side_and_drop_crossed_rows():
    times = pd.Timestamp("2021-03-15 10:00") + pd.to_timedelta([0, 130, 450, 900], "ms")
    frame = pd.DataFrame({"time": times, "bid": [10, None, 13, 11], "ask": [11, 12, 12, None]})
    (series,) = read(frame)
    assert series.prices.tolist() == [10.5, 11, 11.5]
    assert series.columns["spread"].tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("tick", "price"),
    [(0.01, 170), (0.25, 3200), (0.05, 90), (1e-5, 1.1), (5, 28_000), (1 / 64, 130), (1e-8, 2e-5)],
)
@pytest.mark.parametrize("floats", [np.float64, np.float32])
def test_ticks_are_recovered(tick, price, floats):
    steps = np.random.default_rng(0).integers(-3, 4, 5000).cumsum()
    assert infer_tick((price + tick * steps).astype(floats).astype(float)) == tick


def test_prints_between_ticks_do_not_hide_the_tick():
    rng = np.random.default_rng(0)
    prices = 11 + 0.01 * rng.integers(-1, 2, 5000).cumsum()
    prices += rng.choice([0, 0.005, 0.0001, 0.0037], 5000, p=[0.5, 0.35, 0.1, 0.05])
    assert infer_tick(prices) == infer_tick(100 * np.exp(rng.normal(0.1, 0.01, 999))) == 0.01


def test_a_running_total_of_volume_becomes_each_bars_own():
    bars = minute_bars()
    bars.loc[[5, 400], "volume"] = 0
    running = bars.assign(volume=bars.groupby(bars.time.dt.date).volume.cumsum())
    [series] = read(running)
    assert_same(series, bars)
    assert any("running total" in note for note in series.notes)
    assert_same(read(running, Reading(raw=True))[0], running)


def test_paths_under_other_names_are_told_the_right_ones():
    table = pd.DataFrame({"batch": np.repeat([0, 1], 20), "t": [*range(20)] * 2})
    with pytest.raises(DataError, match="path and step"):
        read(table.assign(price=100 + np.arange(40) / 10))


@pytest.mark.parametrize("order", [1, -1])
def test_a_twelve_hour_clock_without_am_and_pm_is_refused(order):
    times = pd.date_range("2024-03-04 09:31", "2024-03-04 16:00", freq="min")[::order]
    frame = pd.DataFrame({"time": times.strftime("%Y-%m-%d %I:%M"), "close": np.arange(100.0, 490)})
    with pytest.raises(DataError, match="12-hour clock"):
        read(frame)


def test_a_volatility_index_that_doubles_is_no_split():
    moves = np.random.default_rng(0).normal(0, 0.065, 200)
    moves[120] = np.log(2.1)
    frame = daily_bars()[["date"]].assign(close=15 * np.exp(moves.cumsum()))
    assert_same(read(frame)[0], frame, "date")
