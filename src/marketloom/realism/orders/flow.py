"""A LOBSTER-style day of messages and books, reduced to the samples that order-level facts need."""

from typing import Any, NamedTuple

import numpy as np

from marketloom.core.errors import DataError
lazy from marketloom.data import Book

Tape = tuple[Any, Any]
"""A day's messages and books, as arrays or data frames in LOBSTER's column order."""

_SUBMIT, _DELETE, _EXECUTE, _EXECUTE_HIDDEN = 1, 3, 4, 5


class Events(NamedTuple):
    """Values at times, in seconds after midnight."""

    time: np.ndarray
    value: np.ndarray

    def between(self, start: float, end: float) -> np.ndarray:
        return self.value[slice(*np.searchsorted(self.time, [start, end]))]


class OrderFlow(NamedTuple):
    """One day, as seen in its first levels.

    Attributes:
        book: rows of ask price, ask size, bid price and bid size for each level.
        arrivals: the seconds since the message before.
        orders: the size of each new limit order.
        lifetimes: the seconds that each cancelled order had rested.
        trades: the sign (1 for a buyer), size and the log mid just before, of each aggressor.
    """

    book: Events
    arrivals: Events
    orders: Events
    lifetimes: Events
    trades: Events


def lobster_tables(book: Book) -> Tape:
    """The tables of a `Book` that was read from LOBSTER files."""
    columns = (book.ask_prices, book.ask_sizes, book.bid_prices, book.bid_sizes)
    return book.messages, np.nan_to_num(np.stack(columns, axis=2)).reshape(len(book), -1)


def level_count(book: Any) -> int:
    return np.shape(book)[1] // 4


def order_flow(messages: Any, book: Any, levels: int) -> OrderFlow:
    """Read two tables by position, in LOBSTER's column order; row i of `book` follows message i."""
    if len(messages) != len(book) or len(book) < 2 or np.shape(messages)[1] < 6 or levels < 1:
        raise DataError(
            "order-level facts need LOBSTER's six message columns and one row of the book for each "
            f"message, not tables of shape {np.shape(messages)} and {np.shape(book)}"
        )
    book = np.asarray(book, dtype=np.float64)[:, : 4 * levels].reshape(len(book), levels, 4)
    columns = np.asarray(messages)[:, :6].astype(np.float64)
    # A file of fewer levels has no messages from deeper ones, so neither side may count them.
    seen = np.diff(book, axis=0, prepend=book[:1]).any(axis=(1, 2)) | (
        columns[:, 1] == _EXECUTE_HIDDEN
    )
    seen[0] = True
    time, kind, order, size, _, side = columns[seen].T
    book = book[seen]
    new = kind == _SUBMIT
    return OrderFlow(
        Events(time, book),
        Events(time[1:], np.diff(time)),
        Events(time[new], size[new]),
        _lifetimes(time, order, new, kind == _DELETE),
        _trades(time, kind, size, side, book),
    )


def two_sided(book: np.ndarray) -> np.ndarray:
    return (book[:, 0, 1] > 0) & (book[:, 0, 3] > 0)


def _lifetimes(time: np.ndarray, order: np.ndarray, new: np.ndarray, gone: np.ndarray) -> Events:
    rows = np.flatnonzero(new | gone)
    rows = rows[np.argsort(order[rows], kind="stable")]
    first, second = rows[:-1], rows[1:]
    paired = new[first] & gone[second] & (order[first] == order[second])
    by_time = np.argsort(second[paired])
    born, ended = time[first[paired][by_time]], time[second[paired][by_time]]
    return Events(ended, ended - born)


def _trades(
    time: np.ndarray, kind: np.ndarray, size: np.ndarray, side: np.ndarray, book: np.ndarray
) -> Events:
    """Fills at one instant on one side are one aggressor's order."""
    fills = np.flatnonzero((kind == _EXECUTE) | (kind == _EXECUTE_HIDDEN))
    fills = fills[fills > 0]
    starts = (np.diff(time[fills], prepend=-np.inf) != 0) | (np.diff(side[fills], prepend=0) != 0)
    first = fills[starts]
    sizes = np.bincount(starts.cumsum() - 1, weights=size[fills])
    quoted = two_sided(book[first - 1])
    first, touch = first[quoted], book[first[quoted] - 1, 0]
    mid = np.log((touch[:, 0] + touch[:, 2]) / 2)
    return Events(time[first], np.stack([-side[first], sizes[quoted], mid], axis=1))
