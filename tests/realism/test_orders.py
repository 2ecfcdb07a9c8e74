import numpy as np
import pytest

from marketloom.core.errors import DataError
from marketloom.realism import compare_orders
from tests.realism.samples import toy_tape


def side(comparison, name):
    return {row["name"]: row["values"][name] for row in comparison["measures"]}


def test_measures_recover_a_known_flow():
    comparison = compare_orders([toy_tape(0)], [toy_tape(1, persistence=0.8, levels=3)])
    real, simulated = side(comparison, "real"), side(comparison, "simulated")
    known = {
        "Spread": 2,
        "Depth at the touch": 300 + 50 / 2 * 0.5,
        "Depth in all levels": 2 * 312.5,
        "Limit orders": 60,
        "Trades": 60,
        "Mean limit order size": 50,
        "Mean trade size": 310,
        "Median time to cancel": 0.5,
    }
    assert {name: real[name] for name in known} == pytest.approx(known, rel=0.02)
    assert simulated["Order-sign autocorrelation, lag 1"] == pytest.approx(0.6, abs=0.05)
    response = sum(0.6**lag for lag in range(10))
    assert simulated["Price response after 10 trades"] == pytest.approx(response, rel=0.15)
    assert [text.split(" (")[0] for text in comparison["wrong"]] == [
        "Order-sign autocorrelation, lag 1",
        "Price response after 10 trades",
    ]
    assert "1 real day cannot show" in comparison["limits"][-1]


def test_messages_from_beyond_the_shared_levels_are_left_out():
    messages, book = toy_tape(0)
    deep = np.repeat(messages, 2, axis=0)
    deep[1::2, 1:4] = [1, -5, 9999]
    comparison = compare_orders([(messages, book)], [(deep, np.repeat(book, 2, axis=0))])
    assert side(comparison, "simulated") == side(comparison, "real")


def test_a_day_without_trades_has_no_trade_measures():
    messages, book = toy_tape(0)
    quiet = messages[:, 1] < 4
    found = side(compare_orders([toy_tape(1)], [(messages[quiet], book[quiet])]), "simulated")
    assert found["Trades"] == 0
    assert np.isnan(found["Mean trade size"])


def test_tables_that_do_not_match_are_refused():
    messages, book = toy_tape(0, rounds=10)
    with pytest.raises(DataError, match="one row of the book for each message"):
        compare_orders([(messages, book[1:])], [(messages, book)])
