import numpy as np
import pandas as pd
import pytest

from marketloom import Paths
from marketloom.core.errors import DataError
from marketloom.data import Reading, align, read_paths, window_starts, windows
from tests.data.made import daily_bars, minute_bars, trades


def test_assets_align_on_the_times_they_share():
    a, b = daily_bars(seed=1).drop([3, 50]), daily_bars(seed=2).drop([7])
    tokyo = b.assign(date=b.date.dt.tz_localize("Asia/Tokyo"))
    timeline = align({"A": a, "B": tokyo[::-1]})
    twin = a.merge(b, on="date")
    assert timeline.channels == ("A", "B")
    np.testing.assert_array_equal(timeline.values[0], twin[["close_x", "close_y"]])
    np.testing.assert_array_equal(timeline.stamps()[0], twin.date)
    assert align(a.rename(columns={"close": "Close"})).channels == ("Close",)


def test_ticks_of_two_assets_align_by_the_minute_without_looking_ahead():
    frames = {"A": trades(seed=1), "B": trades(seed=2)}
    timeline = align(frames)
    before = frames["B"][frames["B"].time < timeline.stamps()[0, 10]]
    assert timeline.values[0, 10, 1] == before.price.iloc[-1]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (minute_bars(first="2022-01-03"), "share under two times"),
        (minute_bars(seconds=300), "--bar-seconds"),
        (minute_bars().set_index("time").tz_localize("UTC"), "--stamp-zone"),
    ],
)
def test_series_that_cannot_align_are_refused(other, cause):
    with pytest.raises(DataError, match=cause):
        align({"A": minute_bars(), "B": other})


def test_windows_of_daily_prices_are_a_view_with_labels():
    frame = daily_bars().assign(regime=["calm"] * 150 + ["wild"] * 50)
    timeline = align(frame, Reading(column={"label": "regime"}))
    cut = windows(timeline, 16, 5)
    assert np.shares_memory(cut.values, timeline.values)
    np.testing.assert_array_equal(cut.values[3, :, 0], frame.close[15:31])
    np.testing.assert_array_equal(cut.stamps()[3], frame.date[15:31])
    assert cut.labels.tolist() == frame.regime[:185:5].tolist()
    assert windows(timeline.points(slice(150, None)), 16).labels[0] == "wild"


@pytest.mark.parametrize("length", [30, 500])
def test_no_window_has_an_overnight_return(length):
    frame = minute_bars(4)
    timeline = align(frame)
    starts, cut = window_starts(timeline, length), windows(timeline, length)
    moves = np.diff(np.log(cut.values[:, :, 0]))
    within_days = np.diff(np.log(frame.close.to_numpy().reshape(4, -1))).ravel()
    np.testing.assert_allclose(moves[0], within_days[: length - 1], atol=1e-12)
    np.testing.assert_allclose(moves[-1], within_days[1 - length :], atol=1e-12)
    assert np.abs(moves).max() < 0.005
    np.testing.assert_allclose(cut.values[:, 0, 0], frame.close[starts])
    np.testing.assert_array_equal(cut.times, 60.0 * np.arange(length))
    np.testing.assert_array_equal(
        windows(timeline, length, starts=starts[::9]).values, cut.values[::9]
    )


def test_too_few_points_for_a_window():
    with pytest.raises(DataError, match="too few"):
        windows(align(daily_bars(10)), 11)


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_ready_made_paths_read_back(tmp_path, dated, ending):
    values = np.random.default_rng(0).normal(size=(12, 5, 2))
    dates = pd.date_range("2021-01-04", periods=12).to_numpy("M8[us]") if dated else None
    paths = Paths(values, np.arange(5) * (3600 if dated else 1), ("EUR/USD", "close"), dates)
    file = tmp_path / f"paths.{ending}"
    getattr(paths.to_frame().sample(frac=1, random_state=0), f"to_{ending}")(file, index=False)
    back = read_paths(file)
    assert back.channels == paths.channels
    for part in ("values", "times", "dates"):
        np.testing.assert_array_equal(getattr(back, part), getattr(paths, part))


def test_incomplete_paths_are_refused():
    frame = Paths(np.ones((3, 4, 1)), np.arange(4), ("x",)).to_frame()
    with pytest.raises(DataError, match="3 to 4 steps"):
        read_paths(frame[:-1])
    with pytest.raises(DataError, match="row 6 lacks a value"):
        read_paths(frame.assign(x=frame.x.where(frame.index != 5)))
