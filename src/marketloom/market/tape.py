"""Everything that happened on one day, as tables in currency, shares and exchange time."""

import numpy as np
import pandas as pd

from marketloom.compiled import entry
from marketloom.core.days import dates_of
from marketloom.core.errors import SettingError
from marketloom.core.model import check_whole
from marketloom.market.day import Day
from marketloom.market.engine.world import SECOND
from marketloom.market.exchange.queues import join_queue, shrink
from marketloom.market.exchange.quotes import read_depth
from marketloom.market.exchange.records import HIDDEN, Book, Change, Status, new_book

MAX_LEVELS = 200
_LOBSTER_UNITS, _LOBSTER_NO_PRICE = 10_000, 9_999_999_999


class Tape:
    """The record of a day that was run with `recording=True`."""

    def __init__(self, day: Day) -> None:
        book = day.world.book
        if not book.tally["recording"][0]:
            raise SettingError("a tape needs a day that was made with recording=True")
        self.exchange, self.date = day.market.settings.exchange, dates_of(day.number)
        self._orders, self._trades = day.orders.copy(), day.trades.copy()
        self._traders = day.traders()
        changes = book.changes[: book.tally["changes"][0]]
        lit = self._orders["flags"][changes["order"]] & HIDDEN == 0
        self._changes = changes[lit | (changes["kind"] == Change.EXECUTED_HIDDEN)]

    def trades(self) -> pd.DataFrame:
        """A row for each resting order hit. `side` is the taker's: 1 buys, -1 sells."""
        trades, exchange = self._trades, self.exchange
        table = {
            "time": self._stamps(trades["time"]),
            "price": exchange.in_currency(trades["price"]),
            "size": exchange.in_shares(trades["size"]),
            "side": trades["side"],
        }
        for role in ("maker", "taker"):
            account = self._orders["owner"][trades[role]]
            table |= {f"{role}_account": account, f"{role}_type": self._traders[account]}
        return pd.DataFrame(table)

    def depth(self, levels: int = 10) -> pd.DataFrame:
        """The best visible levels whenever one of them changes. A missing price is NaN."""
        books = self._books(levels)
        changed = np.r_[True, (books[1:] != books[:-1]).any(axis=(1, 2, 3))][: len(books)]
        books, exchange = books[changed], self.exchange
        table = {"time": self._stamps(self._changes["time"][changed])}
        for level in range(levels):
            for row, side in enumerate(("bid", "ask")):
                price, size = books[:, row, level].T
                table[f"{side}_price_{level + 1}"] = exchange.in_currency(
                    np.where(size, price, np.nan)
                )
                table[f"{side}_size_{level + 1}"] = exchange.in_shares(size)
        return pd.DataFrame(table)

    def quotes(self) -> pd.DataFrame:
        """The best bid and offer whenever either changes."""
        return self.depth(1).set_axis(["time", "bid", "bid_size", "ask", "ask_size"], axis=1)

    def lobster(self, levels: int = 10) -> tuple[pd.DataFrame, pd.DataFrame]:
        """LOBSTER's message and order-book tables. Messages cover the whole visible book."""
        exchange, changes = self.exchange, self._changes
        tick, lot = exchange.tick * _LOBSTER_UNITS, exchange.lot
        if abs(tick - round(tick)) > 1e-9 * tick or lot % 1 or exchange.hours.open < 0:
            raise SettingError(
                "LOBSTER's format needs a tick in multiples of 0.0001, whole shares "
                "and a session within one date"
            )
        orders, units = self._orders[changes["order"]], np.array([round(tick), round(lot)])
        messages = {
            "time": exchange.hours.clock(changes["time"] / SECOND).round(9),
            "type": changes["kind"].astype(np.int64),
            "order_id": changes["order"].astype(np.int64) * (orders["flags"] & HIDDEN == 0),
            "size": changes["size"] * units[1],
            "price": orders["price"] * units[0],
            "direction": orders["side"].astype(np.int64),
        }
        books = self._books(levels) * units
        no_price = np.array([[-_LOBSTER_NO_PRICE], [_LOBSTER_NO_PRICE]])
        books[..., 0] = np.where(books[..., 1], books[..., 0], no_price)
        names = [
            f"{side}_{field}_{level + 1}"
            for level in range(levels)
            for side in ("ask", "bid")
            for field in ("price", "size")
        ]
        rows = books[:, ::-1].swapaxes(1, 2).reshape(len(books), len(names))
        return pd.DataFrame(messages), pd.DataFrame(rows, columns=names)

    def _books(self, levels: int) -> np.ndarray:
        check_whole("levels", levels, 1, MAX_LEVELS)
        book = new_book(round(self.exchange.price / self.exchange.tick), len(self._traders))
        books = np.empty((len(self._changes), 2, levels, 2), np.int64)
        _replay(book._replace(orders=self._orders.copy()), self._changes, books)
        return books

    def _stamps(self, elapsed: np.ndarray) -> np.ndarray:
        seconds = self.exchange.hours.clock(elapsed / SECOND)
        return self.date + np.rint(seconds * SECOND).astype("timedelta64[ns]")


@entry()
def _replay(book: Book, changes: np.ndarray, books: np.ndarray) -> None:
    for row in range(len(changes)):
        change = changes[row]
        if change.kind == Change.ADDED.value:
            book.orders[change.order].remaining = change.size
            join_queue(book, change.time, change.order)
        elif change.kind != Change.EXECUTED_HIDDEN.value:
            shrink(book, change.time, change.order, change.size, Status.CANCELLED.value)
        read_depth(book, books[row])
