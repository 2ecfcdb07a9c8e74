"""One table, saved in many ways, gives one series."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketloom import MarketloomError
from marketloom.core.errors import DataError, SettingError
from marketloom.data import Reading, align, kind_of, read, trading_days
from tests.data.made import assert_same, daily_bars, minute_bars, trades

BARS = minute_bars(2, price=1234).iloc[::13].reset_index(drop=True)
TEXT = BARS.to_csv(index=False)
BODY = TEXT.partition("\n")[2]


def saved(tmp_path, text, name="ACME.csv", encoding="utf-8"):
    file = tmp_path / name
    file.write_bytes(text.encode(encoding))
    return file


@settings(max_examples=60)
@given(
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from(
        [("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("'", ".")]
    ),
    date=st.sampled_from(
        [
            "%Y-%m-%d",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%Y%m%d",
            "%d %b %Y",
            "%B %d, %Y",
            "%Y.%m.%d",
        ]
    ),
    clock=st.sampled_from(["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%H%M%S", "%H:%M:%S.%f"]),
    split=st.booleans(),
    title=st.sampled_from(
        ["", "\ufeff", "Prices of ACME\n\n", "# Exported 2021-04-01\n# 60 rows\n"]
    ),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([0, 1]),
    newest_first=st.booleans(),
)
def test_locales_and_spreadsheets_change_nothing(
    tmp_path_factory, separator, marks, date, clock, split, title, ending, quoting, newest_first
):
    swap = str.maketrans({",": marks[0], ".": marks[1]})
    cells = BARS.drop(columns="time").map(lambda value: f"{value:,}".translate(swap))
    days, clocks = BARS.time.dt.strftime(date), BARS.time.dt.strftime(clock)
    stamps = {"Date": days, "Time": clocks} if split else {"Datetime": days + " " + clocks}
    table = pd.concat([pd.DataFrame(stamps), cells], axis=1)[:: -1 if newest_first else 1]
    text = title + table.to_csv(index=False, sep=separator, quoting=quoting, lineterminator="\n")
    (series,) = read(saved(tmp_path_factory.mktemp("form"), text.replace("\n", ending)))
    assert_same(series, BARS)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BARS.to_csv(),
        BARS[BARS.columns[::-1]].to_csv(index=False),
        TEXT + "Total,,,,,123456\n,,,,,\n   \n",
        TEXT + TEXT,
        TEXT.replace("\n", "\r\n", 5),
        TEXT.replace("\n", ",\n"),
        TEXT.replace(",", ", "),
        "sep=,\n" + TEXT,
        "time,open,high,low,close,volume\n,USD,USD,USD,USD,shares\n" + BODY,
        "time,open,high,low,close,volume\n,-,-,-,$,-\n" + BODY,
        "Price,Open,High,Low,Close,Volume\nTicker,ACME,ACME,ACME,ACME,ACME\nDatetime,,,,,\n" + BODY,
        "date,1. open,2. high,3. low,4. close,5. volume\n" + BODY,
        "Index,ACME.Open,ACME.High,ACME.Low,ACME.Close,ACME.Volume\n" + BODY,
        "t,o,h,l,c,v\n" + BODY,
        "Datum,Eröffnung,Hoch,Tief,Schlusskurs,Volumen\n" + BODY,
        BARS.assign(time=(BARS.time - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).to_csv(),
    ],
    ids=range(17),
)
def test_headers_and_clutter(tmp_path, text):
    (series,) = read(saved(tmp_path, text))
    assert_same(series, BARS)
    assert series.name == "ACME"


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("header", [True, False])
def test_epochs_in_any_unit(tmp_path, unit, header):
    frame = BARS.assign(time=BARS.time.dt.as_unit(unit).astype("int64"))
    (series,) = read(saved(tmp_path, frame.to_csv(index=False, header=header)))
    assert_same(series, BARS)
    assert series.clock == "utc"


@pytest.mark.parametrize("unit", ["s", "ms"])
def test_epochs_around_1970(unit):
    frame = daily_bars(900).assign(date=pd.date_range("1968-06-01", periods=900, unit=unit))
    assert_same(read(frame.assign(date=frame.date.astype("int64")))[0], frame, "date")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d %H:%M:%S%z", "%d.%m.%Y %H:%M GMT%z", "%Y-%m-%d %H:%M %Z"]
)
def test_offsets_that_change_with_daylight_saving(tmp_path, form):
    frame = minute_bars(2, first="2021-03-12", seconds=1800)
    local = frame.time.dt.tz_localize("America/New_York")
    (series,) = read(saved(tmp_path, frame.assign(time=local.dt.strftime(form)).to_csv()))
    assert_same(series, frame.assign(time=local.dt.tz_convert(None)))
    assert series.stamp_text(0) == "2021-03-12 10:00:00-05:00"
    assert series.stamp_text(-1) == "2021-03-15 16:00:00-04:00"


def test_containers(tmp_path):
    BARS.set_index("time").to_parquet(tmp_path / "it's [1].parquet")
    BARS.to_feather(tmp_path / "a.feather")
    BARS.to_json(tmp_path / "a.json", orient="records", date_format="iso")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("in/a.csv", TEXT)
        archive.writestr("__MACOSX/._a.csv", "x")
        archive.writestr("ReadMe.txt", "x")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        BARS.describe().to_excel(book, sheet_name="summary")
        BARS.to_excel(book, sheet_name="bars", index=False, startrow=2, startcol=1)
    for file in tmp_path.iterdir():
        assert_same(read(file)[0], BARS)


def test_frames_and_arrays():
    polars = pl.from_pandas(BARS)
    for data in (BARS, BARS.set_index("time"), polars, polars.lazy(), BARS.to_records(index=False)):
        assert_same(read(data)[0], BARS)
    assert_same(read(BARS.set_index("time").close)[0], BARS.drop(columns="volume"))
    assert [series.name for series in read({"A": BARS, "B": polars})] == ["A", "B"]
    walks = np.random.default_rng(0).normal(size=(500, 2)).cumsum(axis=0)
    np.testing.assert_array_equal(align(walks).values[0], walks)
    np.testing.assert_array_equal(align(walks[:, 0].tolist()).values[0, :, 0], walks[:, 0])


def test_the_callers_frame_is_left_alone():
    frame = BARS.assign(close=BARS.close.where(BARS.index != 3, np.inf))
    before = frame.copy()
    assert len(read(frame)[0]) == len(frame) - 1
    pd.testing.assert_frame_equal(frame, before)


def test_assets_side_by_side_or_stacked(tmp_path):
    frames = {"A": BARS, "C": BARS.assign(close=BARS.close + 1)}
    indexed = {name: frame.set_index("time") for name, frame in frames.items()}
    wide = pd.concat(indexed, axis=1, names=["Ticker", "Price"])
    stacked = pd.concat(indexed, names=["ticker"]).sort_index(level="time")
    for data in (wide, wide.swaplevel(axis=1), stacked, wide.xs("close", axis=1, level=1)):
        for form in (data, saved(tmp_path, data.to_csv())):
            found = read(form)
            assert [series.name for series in found] == ["A", "C"]
            for series in found:
                assert_same(series, frames[series.name][["time", "close"]])


def test_suffixes_currencies_and_missing_markers(tmp_path):
    text = 'Date,Close/Last,Vol.\n1/13/2020,"$1,200.50",93.93M\n1/14/2020,.,1K\n1/15/2020,$1201,-\n'
    (series,) = read(saved(tmp_path, text))
    assert series.prices.tolist() == [1200.5, 1201]
    assert series.columns["volume"].tolist() == [93_930_000, 0]
    assert series.dropped == {"no price": 1}


def test_the_day_may_show_only_late_in_the_file(tmp_path):
    frame = minute_bars(3, first="2021-05-11")
    text = frame.to_csv(index=False, date_format="%d/%m/%Y %H:%M")
    assert_same(read(saved(tmp_path, text))[0], frame)


@pytest.mark.parametrize(
    ("text", "option", "reading", "start", "price"),
    [
        (
            "date,close\n01/02/2020,5\n02/02/2020,6\n",
            "--dates",
            Reading(dates="day-first"),
            "2020-02-01",
            5,
        ),
        (
            "date;close\n2020-01-02;1,234\n2020-01-03;1,235\n",
            "--decimal",
            Reading(decimal="comma"),
            "2020-01-02",
            1.234,
        ),
        (
            "date,open,high,fin\n2020-01-02,1,3,2\n",
            "--price",
            Reading(price="fin"),
            "2020-01-02",
            2,
        ),
        (
            "2020-01-02,5.5,100\n2020-01-03,5.6,300\n",
            "--price",
            Reading(price="2"),
            "2020-01-02",
            5.5,
        ),
        (
            "date,x,close\n" + "".join(f"2020-01-02,{n},{n}\n" for n in range(1, 9)),
            "--column symbol",
            Reading(column={"symbol": "x"}),
            "2020-01-02",
            1,
        ),
    ],
)
def test_what_a_file_cannot_tell_is_asked(tmp_path, text, option, reading, start, price):
    with pytest.raises(DataError, match=option):
        read(saved(tmp_path, text))
    series = read(saved(tmp_path, text), reading)[0]
    assert (series.stamp_text(0), series.prices[0]) == (start, price)


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_other_encodings_are_asked_for(tmp_path, encoding):
    file = saved(tmp_path, TEXT.replace("close", "clôture"), encoding=encoding)
    with pytest.raises(DataError, match="--encoding"):
        read(file)
    assert_same(read(file, Reading(encoding=encoding))[0], BARS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("time,close\n", "no rows"),
        ("<html><body>Not found</body></html>", "no rows"),
        (BARS.drop(columns="close").to_csv(), "no close or price column"),
        (BARS.drop(columns="time").to_csv(), "no time column"),
        (BARS.assign(time="soon").to_csv(), "not a date"),
        (BARS.assign(time="1.61580E+12").to_csv(), "rounded the times"),
        (TEXT + "2021-03-17 10:00:00,1,2,1,1,234.5,100\n", "row 62 has more fields"),
        (TEXT + "2021-03-17 10:00:00,1,2,1,12..5,100\n" * 3, "'12..5' in row 62"),
        (TEXT + "17th of March,1,2,1,12,100\n" * 3, "'17th of March' in row 62"),
        ("date,close\n13/01/2020,5\n01/14/2020,6\n", "others the month"),
    ],
    ids=range(11),
)
def test_bad_files_get_one_line(tmp_path, cli, text, cause):
    status, _, err = cli("inspect", saved(tmp_path, text))
    assert status == 1
    assert cause in err
    assert err.count("\n") == 1


@pytest.mark.parametrize(
    "name", ["a.zip", "a.parquet", "a.xlsx", "a.csv.gz", "a.csv.bz2", "a.csv.xz", "a.npy", "a.pkl"]
)
def test_damaged_containers_are_named(tmp_path, name):
    with pytest.raises(DataError, match=name):
        read(saved(tmp_path, TEXT, name))


@pytest.mark.parametrize(
    "options",
    [
        {"zone": "Mars"},
        {"dates": "x"},
        {"hours": "9-5"},
        {"bar_seconds": 0},
        {"tick": -1},
        {"column": {"x": "y"}},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(SettingError):
        Reading(**options)


def test_kinds():
    assert kind_of(BARS) == kind_of(trades(500)) == "bars"
    assert kind_of(daily_bars()) == kind_of(BARS[["time", "close"]]) == "series"
    assert kind_of(np.ones((2, 3, 1))) == "paths"


PIECES = [
    *',;\t\n"-:./ 09e\x00',
    "NaN",
    "1e999",
    "-1",
    "close",
    "bid",
    "time",
    "PM",
    "+01:00",
    "9" * 19,
]
SEEDS = [TEXT, BODY, trades(60).to_csv(), daily_bars(30).to_csv(date_format="%d/%m/%Y", sep=";")]
EDITS = st.tuples(st.integers(0, 400), st.integers(0, 30), st.sampled_from(["", *PIECES]))


@settings(max_examples=150)
@given(st.sampled_from(SEEDS), st.lists(EDITS, max_size=4), st.integers(0, 4000))
def test_mangled_text_gives_series_or_our_error(tmp_path_factory, text, edits, length):
    for place, span, piece in edits:
        text = text[:place] + piece + text[place + span :]
    try:
        found = read(saved(tmp_path_factory.mktemp("fuzz"), text[:length]))
        for series in found:
            assert np.isfinite(series.prices).all()
            assert (np.diff(series.stamps) >= 0).all()
        assert np.isfinite(align(found).values).all()
        assert np.isfinite(trading_days(found).session.values).all()
    except MarketloomError as error:
        message = str(error)
    else:
        message = ""
    assert "\n" not in message


@pytest.mark.parametrize(
    "text",
    [
        "year,month,day,hour,minute,close\n2020,1,22,9,30,5.5\n2020,1,22,9,31,5.6\n",
        'date,close\n"Wed, Jan 22, 2020 9:30\u202fAM",5.5\n"Wed, Jan 22, 2020 9:31\u202fAM",5.6\n',
        "日期,收盘\n2020年1月22日 09:30,5.5\n2020年1月22日 09:31,5.6\n",
        "Date,Time,Close\n1/22/2020 0:00,1899-12-30 09:30,5.5\n1/22/2020 0:00,1899-12-30 09:31,5.6",
        "<DATE>;<TIME>;<LAST>\n20200122.0;93000;5.5\n20200122.0;93100;5.6\n",
        "date time close\n2020-01-22 09:30 5.5\n2020-01-22 09:31 5.6\n",
        "X,20200122 09:30:00.000,5.49,5.51\nX,20200122 09:31:00.000,5.59,5.61\n",
    ],
)
def test_rarer_ways_to_write_time(tmp_path, text):
    (series,) = read(saved(tmp_path, text))
    assert (series.stamp_text(0), series.stamp_text(1)) == (
        "2020-01-22 09:30:00",
        "2020-01-22 09:31:00",
    )
    assert series.prices == pytest.approx([5.5, 5.6])


def test_time_columns_can_be_named():
    frame = BARS.assign(d=BARS.time.dt.strftime("%Y%m%d"), hm=BARS.time.dt.strftime("%H%M"))
    reading = Reading(column={"date": "d", "time": "hm"})
    assert_same(read(frame.drop(columns="time"), reading)[0], BARS)


def test_tickers_that_spell_a_column_stay_tickers(tmp_path):
    names = ["T", "LOW", "PX", "V", "TS", "SYM", "KO", "HD", "BA"]
    frame = daily_bars().set_index("date")
    found = read(saved(tmp_path, pd.DataFrame(dict.fromkeys(names, frame.close)).to_csv()))
    assert [series.name for series in found] == names
    assert_same(found[0], frame[["close"]].reset_index(), "date")


def test_too_many_rows_are_refused_before_reading(monkeypatch):
    monkeypatch.setattr("marketloom.data.columns.rows.MAX_ROWS", 50)
    with pytest.raises(DataError, match="past the limit"):
        read(BARS)


@pytest.mark.parametrize("separator", ";\t|")
def test_decimal_commas_with_no_header_do_not_split_columns(tmp_path, separator):
    form = {"sep": separator, "decimal": ",", "float_format": "%.2f", "header": False}
    assert_same(read(saved(tmp_path, BARS.to_csv(index=False, **form)))[0], BARS)
    two = read(saved(tmp_path, BARS[["open", "close"]].to_csv(index=False, **form)))
    np.testing.assert_allclose([series.prices for series in two], BARS[["open", "close"]].T)


@pytest.mark.parametrize(
    ("form", "marks", "decimal"),
    [("g", ".,", "comma"), (",.2f", ".,", "comma"), (",.2f", ",.", "point")],
)
def test_one_column_of_numbers_with_commas_is_never_two(tmp_path, form, marks, decimal):
    text = "\n".join(format(price, form) for price in BARS.close)
    text = text.translate(str.maketrans(",.", marks))
    with pytest.raises(DataError, match=f"--decimal {decimal}"):
        read(saved(tmp_path, text))
    for header, reading in (("", Reading(decimal=decimal)), ("Kurs\n", Reading())):
        [series] = read(saved(tmp_path, header + text), reading)
        np.testing.assert_allclose(series.prices, BARS.close)


def test_two_named_columns_of_whole_numbers_stay_two(tmp_path):
    text = "A,B\n" + "".join(f"{100 + i % 7},{50 + i % 5}\n" for i in range(30))
    assert [series.name for series in read(saved(tmp_path, text))] == ["A", "B"]


@pytest.mark.parametrize("gap", ["", "\t"])
def test_dates_and_whole_prices_stay_two_columns(tmp_path, gap):
    text = "".join(f"202001{day:02},{gap}{100 + day}\n" for day in range(1, 29))
    [series] = read(saved(tmp_path, text))
    assert (series.stamp_text(0), series.prices[0]) == ("2020-01-01", 101)
