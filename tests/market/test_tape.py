from collections import Counter

import numpy as np
import pytest

from marketloom.core.errors import SettingError
from marketloom.market import PRESETS, Day, Market
from marketloom.market.exchange.records import BUY, ORDER_TYPES, Request
from marketloom.market.tape import Tape


def rebuilt(messages, levels):
    """The book after each message, by the rules of LOBSTER's format alone."""
    sides, live = {1: Counter(), -1: Counter()}, Counter()
    for _, kind, order, size, price, direction in messages.itertuples(index=False):
        change = {1: size, 2: -size, 3: -size, 4: -size, 5: 0}[kind]
        live[order] += change
        assert live[order] == 0 if kind == 3 else live[order] >= 0
        sides[direction][price] += change
        sides[direction] = +sides[direction]
        asks = sorted(sides[-1].items()) + [(9_999_999_999, 0)] * levels
        bids = sorted(sides[1].items(), reverse=True) + [(-9_999_999_999, 0)] * levels
        yield [value for level in range(levels) for value in (*asks[level], *bids[level])]


@pytest.mark.parametrize("preset", PRESETS)
def test_messages_rebuild_the_order_book_file(preset):
    day = Day(Market(preset), guests=1, recording=True).open(0, seed=2)
    day.advance(120 * 10**9)
    guest, bid = day.guests[0], day.depth(1)[0, 0, 0]
    day.send(day.now, guest, BUY, bid + 1, 10**5, ORDER_TYPES["hidden"])
    resting = day.send(day.now, guest, BUY, bid - 50, 100, ORDER_TYPES["limit"])
    day.request(day.now, Request.REDUCE, resting, 30)
    day.advance(600 * 10**9)
    messages, book = Tape(day).lobster(levels=4)
    assert set(messages["type"]) == {1, 2, 3, 4, 5}
    assert messages["time"].is_monotonic_increasing
    assert book.to_numpy().tolist() == list(rebuilt(messages, 4))
    assert messages["size"][messages["type"] >= 4].sum() == day.trades["size"].sum()


def test_quotes_end_each_bar_at_its_mid():
    market = Market("paper")
    bars, quotes = market.sample(1, seed=1).to_frame(), market.tape(0, seed=1).quotes()
    latest = quotes.iloc[np.searchsorted(quotes["time"], bars["time"]) - 1]
    assert ((latest["bid"] + latest["ask"]) / 2).to_numpy() == pytest.approx(bars["mid"])


def test_a_tick_that_lobster_cannot_hold_is_refused():
    market = Market("paper").changed({"exchange.price": 1.1, "exchange.tick": 1e-5})
    with pytest.raises(SettingError, match="LOBSTER"):
        market.tape().lobster()
