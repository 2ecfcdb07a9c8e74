"""Frames as pandas, NumPy and R save them, and folders as people fill them."""

import io

import numpy as np
import pandas as pd
import pytest

from marketloom import Paths
from marketloom.core.errors import DataError
from marketloom.data import read, read_paths
from tests.data.made import assert_same, daily_bars, minute_bars

DAILY = daily_bars()
INDEXED = DAILY.set_index("date")


def reread(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv.bz2", INDEXED.to_csv),
        ("a.csv.xz", INDEXED.to_csv),
        ("a.parquet.gzip", lambda file: INDEXED.to_parquet(file, compression="gzip")),
        ("a.parquet", INDEXED.to_period("D").to_parquet),
        ("a.jsonl.gz", lambda f: DAILY.to_json(f, orient="records", lines=True, date_format="iso")),
        ("a.txt", lambda file: INDEXED.to_csv(file, index_label=False, sep=" ")),
    ],
)
def test_files_that_pandas_writes(tmp_path, name, save):
    save(tmp_path / name)
    assert_same(read(tmp_path)[0], DAILY, "date")


@pytest.mark.parametrize(
    "data",
    [
        DAILY.to_dict("records"),
        DAILY.to_dict("list"),
        INDEXED.set_axis(INDEXED.index.strftime("%Y%m%d").astype(int).rename(None)),
    ],
    ids=["records", "lists", "numeric index"],
)
def test_tables_in_memory(data):
    assert_same(read(data)[0], DAILY, "date")


def test_times_of_day_as_durations():
    frame = minute_bars(2)
    dates = frame.time.dt.normalize()
    split = frame.assign(date=dates, time=frame.time - dates)
    for data in (split, reread(split)):
        assert_same(read(data)[0], frame)


def test_row_numbers_and_calendar_columns_are_no_data(tmp_path):
    frame = DAILY[["date"]].assign(SPY=DAILY.close, month=DAILY.date.dt.month)
    for data in (reread(reread(frame)), frame.reset_index().reset_index()):
        assert [series.name for series in read(data)] == ["SPY"]
    paths = Paths(np.random.default_rng(0).normal(size=(6, 5, 1)), np.arange(5), ("x",)).to_frame()
    paths.sample(frac=1, random_state=0).to_parquet(tmp_path / "a.parquet")
    for data in (reread(paths), paths.reset_index(), tmp_path):
        assert read_paths(data).channels == ("x",)


@pytest.mark.parametrize("levels", [[0, 1], [1, 0]])
def test_two_levels_of_names_in_merged_cells(tmp_path, levels):
    frames = {"A": INDEXED, "BRK-B": INDEXED * 2}
    wide = pd.concat(frames, axis=1, names=["Ticker", "Price"]).reorder_levels(levels, axis=1)
    wide.sort_index(axis=1).to_excel(tmp_path / "a.xlsx")
    for series in read(tmp_path):
        assert_same(series, frames.pop(series.name).reset_index(), "date")
    assert not frames


def test_numpy_puts_a_comment_sign_before_the_names(tmp_path):
    np.savetxt(tmp_path / "a.txt", np.c_[DAILY.close, 2 * DAILY.close], header="A B")
    assert {series.name: series.prices[0] for series in read(tmp_path)} == {
        "A": DAILY.close[0],
        "B": 2 * DAILY.close[0],
    }


def test_thousands_marks_that_begin_after_the_first_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("marketloom.data.columns.rows.BATCH_ROWS", 4096)
    times = pd.Timestamp("2021-03-15 09:30") + pd.to_timedelta(np.arange(30_000) * 337, "ms")
    ticks = pd.DataFrame({"time": times, "price": 750 + np.arange(30_000) / 100})
    for frame in (ticks, ticks.assign(open=1)):
        frame.to_csv(tmp_path / "a.csv", float_format="{:,.2f}".format)
        assert_same(read(tmp_path)[0], ticks, price="price")


@pytest.mark.parametrize(
    "name", ["AAPL/%Y/%m/%d.csv", "AAPL%Y%m%d.csv", "AAPL_%d-%m-%Y.csv", "AAPL %d%b%Y.csv"]
)
def test_a_file_for_each_day_is_one_symbol(tmp_path, name):
    frame = minute_bars(seconds=1800)
    for date, day in frame.groupby(frame.time.dt.date):
        (file := tmp_path / date.strftime(name)).parent.mkdir(parents=True, exist_ok=True)
        day.to_csv(file)
    (series,) = read(tmp_path)
    assert series.name == "AAPL"
    assert_same(series, frame)


def test_a_folder_for_each_symbol_joins_its_own_files(tmp_path):
    frames = {"a": DAILY, "b": daily_bars(seed=1)}
    for name, frame in frames.items():
        (tmp_path / name).mkdir()
        frame[:100].to_csv(tmp_path / name / "prices_2020q1.csv")
        frame[100:].to_csv(tmp_path / name / "prices_2020q2.csv")
    for series, frame in zip(read(tmp_path), frames.values(), strict=True):
        assert_same(series, frame, "date")


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("a.csv", pd.DataFrame({"A": INDEXED.close, "B": INDEXED.close}).T.to_csv, "transpose"),
        ("a.json", lambda file: DAILY.to_json(file, date_format="iso"), "orient='records'"),
        ("a.csv.tar.gz", DAILY.to_csv, "tar files are not read"),
    ],
)
def test_other_saves_are_told_what_to_do(tmp_path, name, save, cause):
    save(tmp_path / name)
    with pytest.raises(DataError, match=cause):
        read(tmp_path / name)
