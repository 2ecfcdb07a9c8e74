import shutil

import numpy as np
import pandas as pd
import pytest

from marketloom.core.errors import DataError
from marketloom.data import depth_profiles, kind_of, read, read_books, trading_days

NAME = "ACME_2021-03-15_34200000_34500000_{}_2.csv"
EVENTS = [
    ("34200.5,1,1,10,1000000,1", "9999999999,0,1000000,10,9999999999,0,-9999999999,0"),
    ("34201.5,1,2,20,1000200,-1", "1000200,20,1000000,10,9999999999,0,-9999999999,0"),
    ("34230.1,1,3,30,999900,1", "1000200,20,1000000,10,9999999999,0,999900,30"),
    ("34270.2,4,1,10,1000000,1", "1000200,20,999900,30,9999999999,0,-9999999999,0"),
    ("34300.0,7,0,0,-1,-1", "1000200,20,999900,30,9999999999,0,-9999999999,0"),
    ("34330.0,7,0,0,1,-1", "1000200,20,999900,30,9999999999,0,-9999999999,0"),
    ("34390.0,5,0,7,1000100,1", "1000200,20,999900,30,9999999999,0,-9999999999,0"),
    ("34450.0,1,4,5,1000300,1", "1000200,20,1000300,5,9999999999,0,999900,30"),
    ("34499.0,3,4,5,1000300,1", "1000200,20,999900,30,9999999999,0,-9999999999,0"),
]


@pytest.fixture
def day(tmp_path):
    folder = tmp_path / "day"
    folder.mkdir()
    for role, lines in zip(("message", "orderbook"), zip(*EVENTS, strict=True), strict=True):
        (folder / NAME.format(role)).write_text("\n".join(lines) + "\n")
    return folder


def test_lobster_as_zip_folder_pair_or_one_file(day, tmp_path):
    archive = shutil.make_archive(tmp_path / "day", "zip", day)
    for data in (archive, day, list(day.iterdir()), day / NAME.format("message")):
        assert kind_of(data) == "book"
        (book,) = read_books(data)
        np.testing.assert_array_equal(book.bid_prices[2:4], [[100, 99.99], [99.99, np.nan]])
        assert book.messages.loc[3].tolist() == [34270.2, 4, 1, 10, 100.0, 1]
        assert book.sound.tolist() == [0, 1, 1, 1, 0, 1, 1, 0, 1]


def test_lobster_gives_a_trading_day(day):
    days = trading_days(day)
    bars = {name: days.session.channel(name)[0].tolist() for name in days.session.channels}
    assert bars["volume"] == [0, 10, 0, 7, 0]
    assert bars["close"] == [100, 100, 100, 100.01, 100.01]
    assert bars["spread"] == [0.02, 0.03, 0.03, 0.03, 0.03]
    assert bars["depth"] == [15, 25, 25, 25, 25]
    assert (days.symbol, days.tick) == ("ACME", 0.01)
    assert any("crossed or locked, first at event 8" in note for note in days.notes)


def test_profiles_hold_the_last_sound_book_and_skip_halts(day):
    profiles = depth_profiles(read_books(day), 10)
    assert profiles.channels == ("bid_2", "bid_1", "ask_1", "ask_2", "mid", "spread")
    assert str(profiles.dates[0]).startswith("2021-03-15T09:30:10")
    assert profiles.values[0, [2, 3, -1], :4].tolist() == [
        [0, 10, 20, 0],
        [30, 10, 20, 0],
        [0, 30, 20, 0],
    ]
    assert np.diff(profiles.times).max() == 40


@pytest.mark.parametrize(
    ("role", "change", "cause"),
    [
        ("orderbook", lambda text: text[:-20], "orderbook_2.csv: row 9 is incomplete"),
        ("message", lambda text: text[: text.index("34499")], "message_2.csv ends at row 8"),
        ("message", lambda text: text.replace("34230.1", "34000"), "row 3 is out of time order"),
        ("orderbook", lambda text: text.replace("1000", "1001"), "does not match .* row 1 "),
    ],
)
def test_damaged_pairs_name_the_file_and_row(day, role, change, cause):
    file = day / NAME.format(role)
    file.write_text(change(file.read_text()))
    with pytest.raises(DataError, match=cause):
        read_books(day)


def test_a_missing_partner_is_named(day):
    (day / NAME.format("orderbook")).unlink()
    with pytest.raises(DataError, match="needs its orderbook file"):
        read(day)


@pytest.mark.parametrize(
    ("price", "size", "scale"),
    [
        ("{}_px_0{}", "{}_sz_0{}", 1),
        ("{}_px_0{}", "{}_sz_0{}", 1e9),
        ("{}s[{}].price", "{}s[{}].amount", 1),
    ],
)
def test_snapshot_tables(tmp_path, price, size, scale):
    frame = pd.DataFrame({"timestamp": 1_615_800_000_000_000 + np.array([0, 5, 9]), "symbol": "X"})
    for level in (0, 1):
        for side, sign in (("ask", 1), ("bid", -1)):
            frame[price.format(side, level)] = (np.arange(50, 53) + sign * (level + 1)) * scale
            frame[size.format(side, level)] = 10 * level + 2 + sign
    frame.to_csv(tmp_path / "book.csv", index=False)
    (book,) = read_books(tmp_path / "book.csv")
    assert (book.ask_prices[0].tolist(), book.bid_sizes[0].tolist()) == ([51, 52], [1, 11])
    assert read(frame)[0].prices.tolist() == [50, 51, 52]
    (tmp_path / "book.csv").write_text(frame.to_csv(index=False)[:-9])
    (book,) = read_books(tmp_path / "book.csv")
    assert len(book) == 2
    assert any("cut short" in note for note in book.notes)
