import numpy as np
import pandas as pd
import pytest

from marketloom.core.days import returns
from marketloom.core.errors import DataError, SettingError
from marketloom.core.hours import Hours
from marketloom.data import Reading, read, trading_days
from marketloom.data.clocks.session import hours_text
from tests.data.made import US, daily_bars, minute_bars, trades


def assert_holds(days, frame):
    for channel in ("close", "volume"):
        np.testing.assert_array_equal(days.session.channel(channel).ravel(), frame[channel])


def test_the_default_window_has_358_returns_and_no_night():
    frame = minute_bars()
    auction = frame[::390].assign(time=frame.time[::390] - pd.Timedelta(minutes=1), volume=9e6)
    days = trading_days(pd.concat([frame, auction]))
    assert_holds(days, frame)
    assert days.window == (36_000, 57_480)
    assert returns(days.paths).shape == (3, 358)
    assert np.abs(returns(days.session)).max() < 0.005
    assert (days.tick, days.bar_seconds, days.hours) == (0.01, 60, Hours(34_200, 57_600))


@pytest.mark.parametrize("stamps", ["start", "end"])
@pytest.mark.parametrize("seconds", [60, 300])
@pytest.mark.parametrize(
    ("spans", "zone"),
    [
        (US, "America/New_York"),
        ((("09:30", "12:00"), ("13:00", "16:00")), "Asia/Hong_Kong"),
        ((("08:00", "16:30"),), "Europe/London"),
        ((("10:15", "12:00"), ("12:45", "14:30")), None),
        ((("07:00", "22:00"),), None),
        ((("00:00", "24:00"),), None),
    ],
)
def test_hours_zones_and_stamps_are_inferred(spans, zone, stamps, seconds):
    frame = minute_bars(14, spans, stamps, "2021-03-10", seconds)
    forms = [frame]
    if zone:
        utc = frame.time.dt.tz_localize(zone).dt.tz_convert("UTC")
        forms += [frame.assign(time=utc), frame.assign(time=utc.dt.tz_localize(None))]
    for form in forms:
        days = trading_days(form)
        assert hours_text(days.hours) == ",".join(map("-".join, spans))
        assert_holds(days, frame)
        assert str(days.session.dates[0]).startswith("2021-03-10")


def test_an_unknown_exchange_keeps_its_hours_over_daylight_saving():
    frame = minute_bars(14, (("10:15", "14:30"),), first="2021-03-05")
    utc = frame.assign(time=frame.time.dt.tz_localize("America/Denver").dt.tz_convert("UTC"))
    assert_holds(trading_days(utc), frame)
    assert hours_text(trading_days(utc, Reading(zone="America/Denver")).hours) == "10:15-14:30"


def test_stamps_in_a_third_zone():
    frame = minute_bars(14, first="2021-03-10")
    berlin = frame.time.dt.tz_localize("America/New_York").dt.tz_convert("Europe/Berlin")
    days = trading_days(
        frame.assign(time=berlin.dt.tz_localize(None)), Reading(stamp_zone="Europe/Berlin")
    )
    assert_holds(days, frame)


def test_a_session_that_starts_the_evening_before():
    frame = minute_bars(4, (("00:00", "23:00"),), "start")
    days = trading_days(frame.assign(time=frame.time - pd.Timedelta(hours=6)))
    assert days.hours == Hours(-6 * 3600, 17 * 3600) == Reading(hours="18:00-17:00").given_hours()
    assert_holds(days, frame)


@pytest.mark.parametrize("stamps", ["start", "end"])
def test_extended_hours_and_their_half_day(stamps):
    frame = minute_bars(5, (("04:00", "20:00"),), stamps)
    minute = frame.index % 960 + 240
    regular = (minute >= 570) & (minute < np.where(frame.index // 960 == 2, 780, 960))
    frame.loc[~regular, "volume"] //= 100
    assert_holds(trading_days(frame), frame[regular & (frame.index // 960 != 2)])


def test_short_and_thin_days_go_and_holes_are_filled():
    frame = minute_bars(6)
    frame.loc[(frame.index // 390 == 1) & (frame.index % 3 > 0), "volume"] = 0
    frame = frame.drop([*range(990, 1170), 1170, 1171, 1300])
    days = trading_days(frame)
    assert len(days) == 4
    close, volume = days.session.values[1].T
    assert close[0] == close[1] == frame.close[1172]
    assert (close[130], volume[130]) == (frame.close[1299], 0)
    assert any("filled 3 empty bars" in note for note in days.notes)
    assert len(trading_days(frame, Reading(raw=True))) == 6


@pytest.mark.parametrize("seconds", [1, 60, 300])
@pytest.mark.parametrize("merge_from", [10**7, 100])
def test_ticks_become_the_bars_that_pandas_makes(seconds, merge_from, monkeypatch):
    monkeypatch.setattr("marketloom.data.layouts.prices.MERGE_FROM_ROWS", merge_from)
    monkeypatch.setattr("marketloom.data.columns.rows.BATCH_ROWS", 3000)
    frame = trades()
    session = trading_days(frame, bar_seconds=seconds).session
    bars = frame.set_index("time").resample(f"{seconds}s", label="right")
    twin = pd.DataFrame(
        {"close": bars.price.last(), "volume": bars["size"].sum(), "trades": bars.size()}
    )
    twin = twin.reindex(session.stamps().ravel()).fillna({"volume": 0, "trades": 0})
    twin["close"] = twin.close.groupby(twin.index.date).transform(lambda day: day.ffill().bfill())
    np.testing.assert_array_equal(session.values.reshape(-1, 3), twin[list(session.channels)])
    assert session.channel("trades").sum() == len(frame)


def test_bars_merge_and_symbols_pool():
    frames = {"A": minute_bars(seed=1), "B": minute_bars(seed=2, stamps="start")}
    days = trading_days(frames, bar_seconds=300, window="11:00-12:00")
    assert days.session.labels.tolist() == ["A", "B"] * 3
    assert days.paths.values.shape == (6, 13, 2)
    np.testing.assert_array_equal(days.session.channel("close")[1], frames["B"].close[4:390:5])
    assert days.session.channel("volume")[::2].sum() == frames["A"].volume.sum()


@pytest.mark.parametrize(
    ("hours", "seconds"),
    [
        (Hours(34_200, 57_600), 1),
        (Hours(34_200, 57_600), 1800),
        (Hours(34_020, 57_000), 60),
        (Hours(0, 86_400), 60),
        (Hours(-21_600, 61_200), 300),
        (Hours(34_200, 57_600, ((43_200, 46_800),)), 60),
    ],
)
@pytest.mark.parametrize("count", [1, 7])
def test_simulated_bars_read_back_exactly(tmp_path, hours, seconds, count):
    ends = hours.bar_ends(seconds)
    count = min(count, 2) if seconds == 1 else count
    dates = pd.bdate_range("2262-04-08", periods=count, unit="us").to_numpy()
    channels = ("close", "volume", "trades", "mid", "spread")
    values = np.random.default_rng(0).integers(1, 500, (count, len(ends), 5)) / [
        100,
        1,
        1,
        200,
        100,
    ]
    values[:, ::2, 1] = 0
    frame = pd.DataFrame(values.reshape(-1, 5), columns=channels)
    frame.insert(0, "time", (dates[:, None] + ends.astype("m8[s]")).ravel())
    frame.to_csv(tmp_path / "days.csv", index=False)
    days = trading_days(tmp_path / "days.csv")
    assert (days.hours, days.session.channels) == (hours, channels)
    np.testing.assert_array_equal(days.session.values, values)
    np.testing.assert_array_equal(days.session.dates, dates)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (daily_bars(), "one row a day"),
        (minute_bars().assign(close=5.0), "flat"),
        (minute_bars().drop(columns="volume"), "no volume"),
        (minute_bars()[:2], "under three bars"),
        ({"A": minute_bars(), "B": minute_bars(spans=[("08:00", "16:30")])}, "--hours"),
    ],
)
def test_unsuitable_data_is_refused(data, cause):
    with pytest.raises(DataError, match=cause):
        trading_days(data)


def test_unsuitable_options_are_refused():
    series = read(minute_bars())
    with pytest.raises(SettingError, match="--bar-seconds"):
        trading_days(series, bar_seconds=90)
    with pytest.raises(SettingError, match="--window"):
        trading_days(series, window="17:00-18:00")


def test_irregular_rows_are_ticks_whatever_their_price_is_called():
    frame = trades().rename(columns={"price": "close"})
    (series,) = read(frame)
    assert series.kind == "ticks"
    assert trading_days(series).session.channel("volume").sum() == frame["size"].sum()


def bouncing_bars():
    frame = minute_bars()
    return frame.assign(
        open=frame.open + np.random.default_rng(0).choice([-0.01, 0.01], len(frame))
    )


@pytest.mark.parametrize(
    ("first_days", "reason"),
    [
        (lambda frame: np.nan, "are missing"),
        (lambda frame: 0, "are missing"),
        (lambda frame: frame.close.shift(), "repeat"),
        (lambda frame: frame.open * 1.002, "stay to one side"),
        (lambda frame: frame.open[0], "stay to one side"),
    ],
)
def test_one_day_of_false_opens_cannot_distort_the_spread(first_days, reason):
    frame = bouncing_bars()
    days = trading_days(frame.assign(open=frame.open.mask(frame.index < 390, first_days(frame))))
    assert days.opens is None
    assert f"ignored the bars' opens: they {reason}" in str(days.notes)
    assert_holds(days, frame)


def test_garbled_opens_stop_the_reading_only_if_they_are_the_price(tmp_path):
    frame, file = bouncing_bars(), tmp_path / "ACME.csv"
    garbled = frame.index % 100 == 50
    frame.assign(open=frame.open.astype(str).mask(garbled, "1x.2.1")).to_csv(file, index=False)
    np.testing.assert_allclose(trading_days(file).opens.ravel(), frame.open.mask(garbled))
    with pytest.raises(DataError, match="is not a number"):
        read(file, Reading(price="open"))


def test_opens_are_kept_only_where_they_are_trades_of_their_own():
    frame = minute_bars()
    assert trading_days(frame).opens is None
    assert trading_days(frame.assign(open=frame.close)).opens is None
    frame = bouncing_bars()
    days = trading_days(frame.drop(index=50))
    assert days.session.channels == ("close", "volume")
    np.testing.assert_array_equal(days.opens.ravel(), frame.open.mask(frame.index == 50))
    np.testing.assert_array_equal(days[1:].opens, days.opens[1:])
    longer = trading_days(frame, Reading(bar_seconds=300))
    np.testing.assert_array_equal(longer.opens.ravel(), frame.open[::5])
    assert trading_days(frame.assign(vwap=frame.close), Reading(price="vwap")).opens is None
