import json
import re

import pandas as pd
import pytest

import marketloom
from marketloom.data import align, read, read_books, trading_days
from tests.data.made import minute_bars


def test_inspect_says_what_was_read_dropped_and_filled(tmp_path, cli):
    frame = minute_bars().drop(50)
    pd.concat([frame, frame[:4]]).rename(columns={"volume": "n"}).to_csv(tmp_path / "ACME.csv")
    options = ("--column", "volume=n", "--window", "11:00-12:00", "--tick", "0.05")
    (series,) = json.loads(cli("inspect", tmp_path, "--json", *options).out)["series"]
    assert (series["name"], series["rows"], series["start"]) == (
        "ACME",
        1169,
        "2021-03-15 09:31:00",
    )
    assert (series["first_price"], series["last_price"]) == tuple(frame.close.iloc[[0, -1]])
    assert (series["trading_days"]["returns"], series["trading_days"]["tick"]) == (60, 0.05)
    text = cli("inspect", tmp_path, *options).out
    assert "dropped 4 rows: repeated time" in text
    assert "filled 1 empty bar" in text


def test_names_from_files_stay_text(tmp_path, cli):
    name = "x'); DROP TABLE t; --\x1b[2J"
    minute_bars(1)[["time", "close"]].rename(columns={"close": name}).to_csv(tmp_path / "a.csv")
    assert marketloom.inspect(tmp_path)["series"][0]["name"] == name
    assert "\x1b" not in cli("inspect", tmp_path).out


def test_vendor_files_match_their_stated_values(shared):
    table = (shared / "data/README.md").read_text().partition("## vendors/")[2]
    rows = [line.split(" | ") for line in table.splitlines() if re.match(r"\| \S.*\.\w+ \|", line)]
    assert len(rows) >= 20
    for file, _, count, first_time, first_close, _, _, quirks in rows:
        series = marketloom.inspect(shared / "data/vendors" / file[2:])["series"][0]
        time, price = (
            ("end", "last_price") if "newest first" in quirks else ("start", "first_price")
        )
        quoted = [float(number) for number in re.findall(r"[\d.]+", first_close)]
        expected = sum(quoted) / 2 if "bid" in first_close else quoted[0]
        assert series[price] == pytest.approx(expected, rel=1e-12), file
        assert series[time].startswith(re.sub(r" [(+].*", "", first_time)), file
        assert series["rows"] + sum(series["dropped"].values()) == int(count), file
        assert "bad tick" not in series["dropped"], file


@pytest.mark.parametrize(
    ("file", "count", "bars", "tick", "stamps"),
    [
        ("dow_2018/fit/DIS.csv", 22, 390, 0.01, "end"),
        ("other/F.csv", 44, 390, 0.01, "end"),
        ("other/CMG.csv", 44, 390, 0.01, "end"),
        ("other/MSFT_T1.csv", 18, 390, 0.01, "start"),
        ("other/9988.HK_T1.csv", 19, 330, 0.05, "start"),
        ("other/SPY_2025-07_1min.csv", 21, 390, 0.01, "start"),
        ("other/ES_2020_1min.csv", 77, 390, 0.25, "end"),
    ],
)
def test_real_minute_bars(shared, file, count, bars, tick, stamps):
    days = trading_days(shared / "data/minute" / file)
    assert (*days.session.values.shape[:2], days.tick) == (count, bars, tick)
    assert any(f"bar's {stamps}" in note for note in days.notes)


def test_a_real_lobster_day(shared):
    file = shared / "data/books/LOBSTER_SampleFile_AAPL_2012-06-21_1.zip"
    (series,) = marketloom.inspect(file)["series"]
    assert [series[key] for key in ("rows", "first_price", "last_price")] == [
        118_497,
        585.635,
        577.605,
    ]


def test_results_show_in_a_notebook_with_names_as_text():
    name = "<img src=x>"
    frame = minute_bars(1)[["time", "close"]].rename(columns={"close": name})
    level = {"bid_px_1": 1, "bid_sz_1": 1, "ask_px_1": 2, "ask_sz_1": 1}
    book = read_books(frame[["time"]].assign(symbol=name, **level))[0]
    for result in (marketloom.inspect(frame), read(frame)[0], align(frame), book):
        assert name in repr(result)
        assert "<img" not in (html := result._repr_html_())
        assert "&lt;img" in html
        assert "2021-03-15 16:00:00" in html


def test_a_series_goes_back_to_pandas():
    frame = minute_bars(1).set_index("time")[["close", "volume"]].tz_localize("UTC")
    pd.testing.assert_frame_equal(
        read(frame)[0].to_frame(), frame, check_dtype=False, check_index_type=False
    )
