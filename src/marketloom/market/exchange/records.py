"""The exchange's state: record arrays that Python makes and compiled code changes."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from marketloom.compiled import inner

BUY, SELL = 1, -1

# An order's flags. Without any it is a plain limit order.
MARKET, IMMEDIATE, ALL_OR_NONE, POST_ONLY, HIDDEN = 1, 2, 4, 8, 16
ORDER_TYPES = {
    "limit": 0,
    "market": MARKET | IMMEDIATE,
    "immediate_or_cancel": IMMEDIATE,
    "fill_or_kill": IMMEDIATE | ALL_OR_NONE,
    "post_only": POST_ONLY,
    "hidden": HIDDEN,
}

# The best price of an empty side, chosen so that nothing crosses it.
NO_BID, NO_ASK = 0, 2**31 - 1
MAX_ORDER_SIZE = 10**11


class Status(IntEnum):
    """What became of an order. Those from `BAD_SIZE` on are rejections."""

    SENT = 0
    RESTING = 1
    FILLED = 2
    CANCELLED = 3
    SELF_TRADE = 4
    BAD_SIZE = 5
    OUTSIDE_PRICE_BAND = 6
    WOULD_TRADE = 7
    NOTHING_TO_REPLACE = 8


class Request(IntEnum):
    """What a message asks of the exchange."""

    SUBMIT = 0
    CANCEL = 1
    REDUCE = 2
    REPLACE = 3
    CANCEL_ALL = 4


class Change(IntEnum):
    """A change to the book, numbered as in LOBSTER's message files."""

    ADDED = 1
    REDUCED = 2
    DELETED = 3
    EXECUTED = 4
    EXECUTED_HIDDEN = 5


def record(**fields: object) -> np.dtype:
    """An aligned record type."""
    return np.dtype(list(fields.items()), align=True)


# An order's id is its row. Row 0 stands for "none", so zeroed memory is an empty book.
ORDER = record(
    arrived="i8",
    size="i8",
    remaining="i8",
    price="i4",
    owner="u4",
    ahead="u4",
    behind="u4",
    owners_previous="u4",
    side="i1",
    flags="u1",
    status="u1",
)
QUEUE = record(shares="i8", first="u4", last="u4")
TRADE = record(time="i8", size="i8", price="i4", maker="u4", taker="u4", side="i1")
CHANGE = record(time="i8", size="i8", order="u4", kind="u1")
# Cash and the values made and taken, on which fees are charged, are in ticks times lots.
ACCOUNT = record(position="i8", cash="i8", made="i8", taken="i8", latest_order="u4", interrupts="?")
# Bids, offers, hidden bids, hidden offers.
SIDE = record(best="i8", shares="i8", emptied="i8", longest_empty="i8")
TALLY = record(
    lowest_price="i8",
    band="i8",
    orders="i8",
    resting="i8",
    cancels="i8",
    trades="i8",
    changes="i8",
    recording="?",
    interrupted="?",
)


class Book(NamedTuple):
    """`queues` has a row for each price of the band, then the same again for hidden orders."""

    tally: np.ndarray
    sides: np.ndarray
    orders: np.ndarray
    queues: np.ndarray
    occupied: np.ndarray
    accounts: np.ndarray
    trades: np.ndarray
    changes: np.ndarray


def new_book(price: int, accounts: int, *, recording: bool = False) -> Book:
    """An empty book whose price band lies around `price`, in ticks."""
    reach = min(max(3 * price, 2**14), 2**21)
    lowest = max(1, price - reach)
    band = (price + reach - lowest) // 64 * 64
    tally = np.zeros(1, TALLY)
    tally["lowest_price"], tally["band"], tally["recording"] = lowest, band, recording
    sides = np.zeros(4, SIDE)
    sides["best"] = NO_BID, NO_ASK, NO_BID, NO_ASK
    return Book(
        tally,
        sides,
        np.zeros(2**15, ORDER),
        np.zeros(2 * band, QUEUE),
        np.zeros(2 * band // 64, np.uint64),
        np.zeros(accounts, ACCOUNT),
        np.zeros(2**15, TRADE),
        np.zeros(2**15 if recording else 0, CHANGE),
    )


def enlarged(rows: np.ndarray, needed: int) -> np.ndarray:
    """`rows`, or a much longer copy if it has fewer than `needed`. Unused rows cost no memory."""
    if len(rows) >= needed:
        return rows
    longer = np.zeros(max(needed, 8 * len(rows)), rows.dtype)
    longer[: len(rows)].view(np.uint8)[:] = rows.view(np.uint8)
    return longer


@inner(forceinline=True)
def has_room(book: Book, orders: int) -> bool:
    """Whether `with_room` would leave the book as it is."""
    tally = book.tally[0]
    effects = tally.resting + 2 * orders
    return (
        (tally.orders + orders < len(book.orders))
        & (tally.trades + effects <= len(book.trades))
        & (tally.recording * (tally.changes + effects) <= len(book.changes))
    )


def with_room(book: Book, orders: int) -> Book:
    """`book`, with room for this many more orders and for all that can follow from them."""
    tally = book.tally[0]
    effects = tally["resting"] + 2 * orders
    return book._replace(
        orders=enlarged(book.orders, tally["orders"] + orders + 1),
        trades=enlarged(book.trades, tally["trades"] + effects),
        changes=enlarged(book.changes, (tally["changes"] + effects) * tally["recording"]),
    )
