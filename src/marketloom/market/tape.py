"""Everything that happened on one day, as tables in currency, shares and exchange time."""

import numpy as np
import pandas as pd

from marketloom.compiled import entry
from marketloom.core.checks import check_whole
from marketloom.core.days import dates_of
from marketloom.core.errors import SettingError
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

    def __repr__(self) -> str:
        counts = f"{len(self._orders) - 1:,} orders, {len(self._trades):,} trades"
        return f"Tape({self.exchange.symbol!r} on {self.date}: {counts})"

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
        rows, books = self._books(levels, every_row=False)
        table, exchange = {"time": self._stamps(self._changes["time"][rows])}, self.exchange
        for level in range(levels):
            for side, (ticks, lots) in zip(("bid", "ask"), books[:, level], strict=True):
                price = exchange.in_currency(np.where(lots, ticks, np.nan))
                table[f"{side}_price_{level + 1}"] = price
                table[f"{side}_size_{level + 1}"] = (
                    lots if exchange.lot == 1 else exchange.in_shares(lots)
                )
        return pd.DataFrame(table, copy=False)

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
        books, table = self._books(levels, every_row=True)[1], dict[str, np.ndarray]()
        books *= units[:, None]
        for level in range(levels):
            for side, sign, (price, size) in zip(
                ("ask", "bid"), (1, -1), books[::-1, level], strict=True
            ):
                price[size == 0] = sign * _LOBSTER_NO_PRICE
                table |= {f"{side}_price_{level + 1}": price, f"{side}_size_{level + 1}": size}
        return pd.DataFrame(messages), pd.DataFrame(table, copy=False)

    def _books(self, levels: int, every_row: bool) -> tuple[np.ndarray, np.ndarray]:
        """The rows at which these levels change, and (side, level, price then size, row)."""
        check_whole("levels", levels, 1, MAX_LEVELS)
        book = new_book(round(self.exchange.price / self.exchange.tick), len(self._traders))
        book, count = book._replace(orders=self._orders.copy()), len(self._changes)
        rows, books = np.empty(count, np.int64), np.empty((2, levels, 2, count), np.int64)
        depth = np.empty((2, levels, 2), np.int64)
        kept = _replay(book, self._changes, every_row, depth, rows, books)
        return rows[:kept], books[..., :kept]

    def _stamps(self, elapsed: np.ndarray) -> np.ndarray:
        seconds = self.exchange.hours.clock(elapsed / SECOND)
        return self.date + np.rint(seconds * SECOND).astype("timedelta64[ns]")


@entry()
def _replay(
    book: Book,
    changes: np.ndarray,
    every_row: bool,
    depth: np.ndarray,
    rows: np.ndarray,
    books: np.ndarray,
) -> int:
    kept = 0
    for row in range(len(changes)):
        change = changes[row]
        if change.kind == Change.ADDED.value:
            book.orders[change.order].remaining = change.size
            join_queue(book, change.time, change.order)
        elif change.kind != Change.EXECUTED_HIDDEN.value:
            shrink(book, change.time, change.order, change.size, Status.CANCELLED.value)
        read_depth(book, depth)
        differs = every_row or kept == 0
        for side in range(2):
            for level in range(depth.shape[1]):
                for field in range(2):
                    column = books[side, level, field]
                    column[kept] = depth[side, level, field]
                    differs |= column[kept] != column[kept - 1]
        rows[kept] = row
        kept += differs
    return kept
