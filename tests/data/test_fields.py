import numpy as np
import pandas as pd
import pytest

from marketloom.core.errors import DataError
from marketloom.core.grid import Grid
from marketloom.data import Reading, holds_field, read_field

VALUES = np.random.default_rng(0).normal(size=(6, 3)).round(4)
CHANNELS = ("value_-0.5", "value_0", "value_2.25")


@pytest.fixture
def table():
    dates = pd.bdate_range("2024-01-01", periods=6).repeat(3)
    return pd.DataFrame({"time": dates, "position": [-0.5, 0, 2.25] * 6, "value": VALUES.ravel()})


@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ","}, {"index": True}])
def test_rows_in_any_order_give_the_grid(table, tmp_path, form):
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "f.csv", **{"index": False} | form)
    field = read_field(tmp_path / "f.csv")
    assert holds_field(tmp_path / "f.csv")
    assert field.channels == CHANNELS
    np.testing.assert_array_equal(field.values[0], VALUES)
    np.testing.assert_array_equal(field.stamps()[0], table.time.unique())


def test_columns_are_found_by_order_or_named(table):
    other = table.set_axis(["t", "depth_m", "heat"], axis=1).assign(t=np.arange(6).repeat(3) / 10)
    np.testing.assert_array_equal(read_field(other).values[0], VALUES)
    np.testing.assert_allclose(read_field(other).times, np.arange(6) / 10)
    with pytest.raises(DataError, match="--column position="):
        read_field(other.assign(spare=1.0))
    named = Reading(column={"position": "depth_m", "value": "heat"})
    assert read_field(other.assign(spare=1.0), named).channels[-1] == "heat_2.25"


def test_files_join_in_time_and_runs_stay_apart(table):
    np.testing.assert_array_equal(read_field([table[9:], table[:9]]).values[0], VALUES)
    runs = pd.concat([table.assign(path="a"), table.assign(path="b", value=-table.value)])
    np.testing.assert_array_equal(read_field(runs).values, [VALUES, -VALUES])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t[:-1], "f.csv: row 17 is at a time with 2 of the 3 positions"),
        (lambda t: pd.concat([t, t[4:5]]), "f.csv: row 20 repeats a time and position"),
        (lambda t: t.assign(value=t.value.where(t.index != 7)), "f.csv: row 9 lacks"),
        (lambda t: t.assign(position=["1M", "low", "high"] * 6), "positions must be numbers"),
    ],
)
def test_a_broken_grid_names_the_file_and_row(table, tmp_path, change, cause):
    change(table).to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(DataError, match=cause):
        read_field(tmp_path / "f.csv")


def test_channel_names_spell_the_grid():
    book = Grid.of(["bid_2", "bid_1", "ask_1", "ask_2"])
    assert book.book
    assert book.even(6).channels == ("bid_2", "bid_1.5", "bid_1", "ask_1", "ask_1.5", "ask_2")
    assert Grid.of(CHANNELS).positions.tolist() == [-0.5, 0, 2.25]
    assert not Grid.of(["AAPL", "MSFT"]).spelt
