import numpy as np
import pandas as pd
import pytest

from marketloom.core.errors import DataError
from marketloom.data import Reading, align, read, trading_days
from marketloom.data.clocks.session import hours_text
from tests.data.made import assert_same, daily_bars, minute_bars

ALL_DAY = (("00:00", "24:00"),)


def written_in(frame, zone, home="America/New_York"):
    times = frame.time.dt.tz_localize(home).dt.tz_convert(zone).dt.tz_localize(None)
    return frame.assign(time=times)


def assert_ends(days, frame):
    np.testing.assert_array_equal(days.session.channel("close").ravel(), frame.close)
    np.testing.assert_array_equal(days.session.stamps().ravel(), frame.time)


@pytest.mark.parametrize(
    "zone", ["Europe/London", "Europe/Berlin", "Asia/Jerusalem", "Asia/Tokyo", "Australia/Sydney"]
)
@pytest.mark.parametrize(("first", "count"), [("2021-03-10", 14), ("2021-02-01", 220)])
def test_us_bars_on_another_clock_lose_no_day(zone, first, count):
    frame = minute_bars(count, first=first, seconds=300)
    assert_ends(trading_days(written_in(frame, zone)), frame)


def test_european_bars_on_an_american_clock_lose_no_day():
    frame = minute_bars(30, (("08:00", "16:30"),), first="2021-03-01", seconds=300)
    days = trading_days(written_in(frame, "America/Chicago", "Europe/London"))
    assert_ends(days, frame)
    assert any("stamps taken as America/Chicago" in note for note in days.notes)


def test_an_unknown_exchange_on_another_clock_loses_no_day():
    frame = minute_bars(40, (("10:15", "14:30"),), first="2021-03-01", seconds=300)
    assert_ends(trading_days(written_in(frame, "Europe/London")), frame)


@pytest.mark.parametrize("zone", ["Europe/London", "America/Los_Angeles"])
def test_the_regular_session_inside_extended_hours_on_another_clock(zone):
    frame = minute_bars(5, (("04:00", "20:00"),), first="2021-07-12")
    regular = (frame.index % 960 >= 330) & (frame.index % 960 < 720)
    frame.loc[~regular, "volume"] //= 50
    assert_ends(trading_days(written_in(frame, zone)), frame[regular])


def test_a_late_session_is_no_reason_to_change_zones():
    frame = minute_bars(30, (("09:00", "15:30"),), first="2021-11-01", seconds=300)
    frame.loc[frame.time.dt.day == 18, "time"] += pd.Timedelta(hours=1)
    days = trading_days(frame)
    assert (len(days), hours_text(days.hours)) == (29, "09:00-15:30")


def test_a_future_in_utc_keeps_its_daily_pause():
    frame = minute_bars(60, (("00:00", "23:00"),), first="2021-02-01", seconds=300)
    frame["time"] -= pd.Timedelta(hours=6)
    days = trading_days(frame.assign(time=written_in(frame, "UTC").time.dt.tz_localize("UTC")))
    assert hours_text(days.hours) == "18:00-17:00"
    assert_ends(days, frame)


@pytest.mark.parametrize("order", [1, -1])
def test_the_hour_that_comes_twice_is_not_mixed(order):
    times = pd.date_range("2021-10-30", periods=2880, freq="min")
    frame = pd.DataFrame({"time": times, "close": 100 + np.arange(2880) / 100})
    local = written_in(frame, "Europe/London", "UTC")[::order]
    with pytest.raises(DataError, match=r"01:00:00 comes twice.*--stamp-zone Europe/London"):
        read(local)
    assert_same(read(local, Reading(stamp_zone="Europe/London"))[0], frame)


@pytest.mark.parametrize("stamps", ["start", "end"])
@pytest.mark.parametrize("evidence", ["midnight", "weekends", "moves", "name"])
def test_stamps_of_a_24_hour_market_without_volume(stamps, evidence):
    count = 7 if evidence == "weekends" else 4
    frame, ends = (minute_bars(count, ALL_DAY, edge)[["time", "close"]] for edge in (stamps, "end"))
    if evidence == "moves":
        size = np.where(frame.index % 15 == 0, 1e-3, 5e-4)
        frame["close"] = ends["close"] = 100 + np.random.default_rng(0).normal(0, size).cumsum()
    if evidence == "name":
        frame = frame.rename(columns={"time": f"{stamps}_time"})
    cut, whole = (None, None) if evidence == "midnight" else (-500, -1440)
    assert_ends(trading_days(frame[500:cut], need_volume=False), ends[1440:whole])


def test_bars_stamped_with_their_last_instant():
    frame = minute_bars()
    assert_ends(trading_days(frame.assign(time=frame.time - pd.Timedelta("1ms"))), frame)


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Tokyo", "CET", "+09:00"])
def test_zoned_days_keep_their_dates(tmp_path, zone):
    frame = daily_bars(300)
    zoned = frame.set_index("date").tz_localize(zone)
    zoned.to_parquet(tmp_path / "a.parquet")
    zoned.to_csv(tmp_path / "a.csv")
    zoned.to_csv(tmp_path / "b.csv", date_format=f"%d %b %Y %H:%M {zone if '/' in zone else '%z'}")
    for data in (zoned, *tmp_path.iterdir()):
        np.testing.assert_array_equal(align(data).stamps()[0], frame.date)


@pytest.mark.parametrize("zone", ["Europe/London", "Europe/Berlin", "America/Los_Angeles"])
def test_abbreviations_that_change_after_the_first_rows(tmp_path, zone):
    frame = minute_bars(14, first="2021-03-10")
    times = frame.time.dt.tz_localize("UTC").dt.tz_convert(zone).dt.strftime("%F %T %Z")
    frame.assign(time=times).to_csv(tmp_path / "a.csv")
    assert_same(read(tmp_path)[0], frame)


def test_an_ambiguous_abbreviation_is_taken_as_it_reads():
    frame = minute_bars(1)
    assert_same(read(frame.assign(time=frame.time.dt.strftime("%F %T CST")))[0], frame)


@pytest.mark.parametrize(("form", "step"), [("%m/%d/%y", "W"), ("%b-%y", "MS")])
def test_years_of_two_digits_run_on_from_before_1969(form, step):
    frame = daily_bars(700).assign(date=pd.date_range("1962-01-01", periods=700, freq=step))
    assert_same(read(frame.assign(date=frame.date.dt.strftime(form)))[0], frame, "date")
