import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketloom.market.exchange.batch import INSTRUCTION, process
from marketloom.market.exchange.quotes import read_depth
from marketloom.market.exchange.records import BUY, ORDER_TYPES, SELL, Request, Status, new_book
from tests.market.twin import ListBook

OWNERS = 4


def instruction(request=Request.SUBMIT, owner=0, side=BUY, price=0, size=0, kind="limit", order=0):
    return (0, size, price, order, owner, request, side, ORDER_TYPES[kind])


def run(*rows):
    return process(new_book(1000, OWNERS), np.array(list(rows), INSTRUCTION))


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from([1, 3, 40, 700]))
def test_the_book_agrees_with_its_twin(seed, price_range):
    rng, twin, rows = np.random.default_rng(seed), ListBook(), []
    kinds = [*ORDER_TYPES, "limit", "limit", "limit", "hidden"]
    for _ in range(300):
        request = rng.choice(list(Request), p=[0.68, 0.1, 0.1, 0.1, 0.02])
        owner, side, size = rng.integers(OWNERS), rng.choice([BUY, SELL]), rng.integers(1, 30)
        price = 1000 - side * rng.integers(-price_range // 2, price_range + 1)
        details = owner, side, price, size, kinds[rng.integers(len(kinds))]
        order = rng.integers(max(0, twin.orders - 20), twin.orders + 1)
        rows.append(instruction(request, *details, order))
        action, *arguments = {
            Request.SUBMIT: (twin.submit, *details),
            Request.CANCEL: (twin.cancel, order),
            Request.REDUCE: (twin.reduce, order, size),
            Request.REPLACE: (twin.replace, order, *details),
            Request.CANCEL_ALL: (twin.cancel_all, owner),
        }[request]
        action(*arguments)

    book = run(*rows)
    trades = book.trades[: book.tally["trades"][0]]
    assert trades[["size", "price", "maker", "taker"]].tolist() == twin.trades
    resting = np.flatnonzero(book.orders["status"] == Status.RESTING)
    assert {i: book.orders["remaining"][i] for i in resting} == {o.id: o.size for o in twin.resting}
    depth = np.empty((2, 300, 2), np.int64)
    read_depth(book, depth)
    for levels, side in zip(depth, (BUY, SELL), strict=True):
        assert levels[levels[:, 1] > 0].tolist() == twin.levels(side)
    assert book.accounts["position"].tolist() == [twin.position[i] for i in range(OWNERS)]
    assert book.accounts["cash"].tolist() == [twin.cash[i] for i in range(OWNERS)]
    assert book.accounts["position"].sum() == book.accounts["cash"].sum() == 0


@pytest.mark.parametrize(
    ("order", "status"),
    [
        ({"price": 990, "size": 0}, Status.BAD_SIZE),
        ({"price": 990, "size": -5}, Status.BAD_SIZE),
        ({"price": 0, "size": 1}, Status.OUTSIDE_PRICE_BAND),
        ({"price": 10**9, "size": 1}, Status.OUTSIDE_PRICE_BAND),
        ({"price": 1000, "size": 1, "kind": "post_only"}, Status.WOULD_TRADE),
        ({"price": 1000, "size": 11, "kind": "fill_or_kill"}, Status.CANCELLED),
        ({"request": Request.REPLACE, "price": 1000, "size": 1}, Status.NOTHING_TO_REPLACE),
    ],
)
def test_a_refused_order_says_why_and_changes_nothing(order, status):
    book = run(instruction(owner=1, side=SELL, price=1000, size=10), instruction(**order))
    assert book.orders["status"][2] == status
    assert book.sides["shares"].tolist() == [0, 10, 0, 0]


def test_a_reduction_counts_from_what_is_left():
    book = run(
        instruction(owner=1, side=SELL, price=1000, size=100),
        instruction(size=80, kind="market"),
        instruction(Request.REDUCE, order=1, size=10),
    )
    assert book.orders["remaining"][1] == 10
