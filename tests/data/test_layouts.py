import numpy as np
import pandas as pd
import pytest

import marketloom
from marketloom.data import kind_of, layouts, read, trading_days
from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from tests.data.made import assert_same, daily_bars, minute_bars, trades


def test_a_new_layout_is_two_functions_and_one_registration(tmp_path, monkeypatch):
    frame = minute_bars()
    coded = frame[["time", "close", "volume"]].set_axis(["F1", "F2", "F3"], axis=1)
    coded.to_csv(tmp_path / "ACME.csv", index=False)
    assert [series.name for series in read(tmp_path)] == ["F2", "F3"]

    def fits(table, reading):
        return table.has("f1", "f2", "f3")

    def read_table(table, reading):
        return prices.read(table.renamed(["time", "close", "volume"]), reading)

    monkeypatch.setattr(layouts, "LAYOUTS", [Layout("prices", fits, read_table), *layouts.LAYOUTS])
    assert_same(read(tmp_path)[0], frame)
    assert kind_of(tmp_path) == "bars"
    assert len(trading_days(tmp_path)) == 3
    assert marketloom.inspect(tmp_path)["series"][0]["name"] == "ACME"


@pytest.mark.parametrize("ids", [["quote"], ["first", "last"]])
def test_binance_trades_need_no_header(tmp_path, ids):
    frame = trades(500)
    table = frame[["price", "size"]].assign(
        **dict.fromkeys(ids, 7), time=frame.time.dt.as_unit("ms").astype("int64"), a=True, b=False
    )
    table.to_csv(tmp_path / "BTCUSDT-trades.csv", header=False)
    (series,) = read(tmp_path)
    assert_same(series, frame.rename(columns={"size": "volume"}), price="price")


def test_binance_klines_have_trades(tmp_path):
    frame = minute_bars(1, stamps="start")
    opens = frame.time.dt.as_unit("ms").astype("int64")
    table = frame.assign(time=opens, closes=opens + 59_999, turnover=1, count=9, a=1, b=1, c=0)
    table.to_csv(tmp_path / "a.csv", header=False, index=False)
    (series,) = read(tmp_path)
    assert_same(series, frame)
    assert (series.columns["trades"] == 9).all()


def test_crsp_mids_are_kept():
    frame = daily_bars()
    signed = frame.close * np.where(frame.index % 17 == 5, -1, 1)
    table = pd.DataFrame({"PERMNO": 10001, "date": frame.date, "PRC": signed, "VOL": frame.volume})
    assert_same(read(table)[0], frame, "date")


@pytest.mark.parametrize("scale", [1, 1e9])
def test_databento_prices_are_in_currency(scale):
    frame = minute_bars(1)
    table = frame.rename(columns={"time": "ts_event"}).assign(rtype=33, instrument_id=5)
    assert_same(read(table.assign(close=frame.close * scale))[0], frame)


@pytest.mark.parametrize("titled", [False, True])
def test_tables_side_by_side_keep_their_own_dates(tmp_path, titled):
    frames = daily_bars()[["date", "close"]], daily_bars(seed=1)[["date", "close"]][20:]
    names = ["Date", "PX_LAST"] * 2 if titled else ["Date", "SPX", "Date", "DAX"]
    table = pd.concat([frame.reset_index(drop=True) for frame in frames], axis=1)
    text = "SPX,,DAX,\n" * titled + table.to_csv(header=names, index=False)
    (tmp_path / "a.csv").write_text(text)
    for series, frame in zip(read(tmp_path), frames, strict=True):
        assert_same(series, frame, "date")
    assert series.name.endswith("DAX")


def test_a_column_named_like_a_run_does_not_turn_series_into_paths():
    days = minute_bars()
    days = days.assign(date=days.time.dt.date, time=days.time.dt.time, run=days.index // 390)
    assert [len(series) for series in read(days)] == [len(days)]
    bars = daily_bars()
    halves = np.where(bars.index < len(bars) // 2, "train", "test")
    for samples in ([halves, halves], ["one", "two"]):
        both = [
            bars.assign(symbol=s, sample=sample) for s, sample in zip("AB", samples, strict=True)
        ]
        assert [series.name for series in read(pd.concat(both))] == ["A", "B"]
    assert kind_of(pd.concat([bars.assign(symbol="A", sample=n) for n in (1, 2)])) == "paths"
