"""All that a strategy can see and do."""

import heapq
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.checks import check_number, check_whole
from marketloom.core.errors import SettingError
from marketloom.core.hours import format_clock
from marketloom.execution.trading.blotter import Blotter, Fill, Order, OrderType
from marketloom.execution.window import Window, whole_units
from marketloom.market import SECOND, Day
from marketloom.market.exchange.records import BUY, MAX_ORDER_SIZE, SELL, Request


class Level(NamedTuple):
    price: float
    size: float


class Book(NamedTuple):
    """The visible levels of each side, best first."""

    bids: list[Level]
    asks: list[Level]


class Trades(NamedTuple):
    """Arrays with an entry for each trade, oldest first. `side` is the taker's."""

    time: np.ndarray
    price: np.ndarray
    size: np.ndarray
    side: np.ndarray


class Desk:
    """The public market and one account, as of one latency ago.

    Prices are in currency, sizes in shares, and times in seconds of trading since the open.

    Attributes:
        quantity: the order to work; negative sells, and zero is none.
        start, end: when the strategy may trade.
        interval: the time between timer wakes.
        arrival_price: the mid at the start.
        tick, lot: the smallest steps in price and size.
    """

    def __init__(self, blotter: Blotter, window: Window, lots: int, alarms: list[int]) -> None:
        self._blotter, self._day, self._exchange = blotter, blotter.day, blotter.exchange
        self._lots, self._alarms, self._sides = lots, alarms, blotter.day.world.book.sides
        self.quantity: float = self._exchange.in_shares(lots)
        self.start, self.end = window.start / SECOND, window.end / SECOND
        self.interval = window.interval / SECOND
        self.tick, self.lot = self._exchange.tick, self._exchange.lot
        self.arrival_price = self.mid

    @property
    def time(self) -> float:
        return self._blotter.time

    @property
    def clock(self) -> str:
        """The time of day, as `HH:MM:SS.mmm`."""
        seconds, milliseconds = divmod(
            round(1000 * float(self._exchange.hours.clock(self.time))), 1000
        )
        return f"{format_clock(seconds)}:00"[:8] + f".{milliseconds:03}"

    @cached_property
    def random(self) -> np.random.Generator:
        """Random numbers that the seed and the day reproduce."""
        seat = self._blotter.account - self._day.guests.start
        return np.random.default_rng([self._day.seed, self._day.number, seat])

    @property
    def bid(self) -> float | None:
        """The best visible bid, if there is one."""
        return self._best(0)

    @property
    def ask(self) -> float | None:
        """The best visible offer, if there is one."""
        return self._best(1)

    @property
    def mid(self) -> float:
        """Halfway between bid and offer or, while a side is empty, `last`."""
        return mid_of(self._day)

    @property
    def last(self) -> float:
        """The latest trade's price or, before any, the opening price."""
        return _last_of(self._day)

    def book(self, levels: int = 5) -> Book:
        """Up to `levels` prices a side, with the strategy's own visible orders among them."""
        price_of, size_of = self._exchange.in_currency, self._exchange.in_shares
        bids, asks = (
            [Level(price_of(ticks), size_of(lots)) for ticks, lots in side if lots]
            for side in self._day.depth(check_whole("levels", levels, 1, 100_000)).tolist()
        )
        return Book(bids, asks)

    def trades(self, seconds: float = 60) -> Trades:
        """Everyone's trades over the latest `seconds` known."""
        since = self._day.now - check_number("seconds", seconds, 0, np.inf) * SECOND
        trades = self._day.trades
        trades = trades[np.searchsorted(trades["time"], int(max(since, 0))) :]
        prices = self._exchange.in_currency(trades["price"].astype(float))
        sizes = self._exchange.in_shares(trades["size"])
        return Trades(trades["time"] / SECOND, prices, sizes, trades["side"].astype(int))

    @property
    def position(self) -> float:
        return self._exchange.in_shares(self._blotter.totals()[0])

    @property
    def remaining(self) -> float:
        """`quantity` less `position`. Open orders are not taken off."""
        return self._exchange.in_shares(self._lots - self._blotter.totals()[0])

    @property
    def cash(self) -> float:
        """Sales less purchases, before fees."""
        return self._exchange.in_currency(self._exchange.in_shares(self._blotter.totals()[1]))

    @property
    def fees(self) -> float:
        """Fees less rebates."""
        *_, made, taken = self._blotter.totals()
        return self._exchange.fees(made, taken) * self.tick * self.lot

    @property
    def orders(self) -> list[Order]:
        """The orders that are resting or on their way."""
        return list(self._blotter.live)

    @property
    def fills(self) -> list[Fill]:
        return list(self._blotter.fills)

    def round_price(self, price: float) -> float:
        """The nearest whole tick."""
        return self._exchange.in_currency(round(price / self.tick))

    def round_size(self, size: float) -> float:
        """The nearest whole lot."""
        return self._exchange.in_shares(round(size / self.lot))

    def buy(self, size: float, price: float | None = None, type: OrderType | None = None) -> Order:
        """Send a market order or, with a price, a limit order, unless `type` says otherwise."""
        return self._blotter.send(BUY, size, price, type)

    def sell(self, size: float, price: float | None = None, type: OrderType | None = None) -> Order:
        """As `buy`. The size is positive."""
        return self._blotter.send(SELL, size, price, type)

    def replace(
        self, order: Order, *, size: float | None = None, price: float | None = None
    ) -> Order:
        """Swap a resting order for a new one at the back of the queue, if it is still there."""
        size = (order.remaining or order.size) if size is None else size
        price = order.price if price is None else price
        return self._blotter.send(order.side, size, price, order.type, order)

    def reduce(self, order: Order, size: float) -> None:
        """Take `size` off an order, which keeps its place in the queue."""
        lots = whole_units(size, self.lot)
        if lots is None or lots <= 0:
            raise SettingError(f"size must be a positive multiple of {self.lot:g}, not {size!r}")
        self._ask_about(order, Request.REDUCE, min(lots, MAX_ORDER_SIZE))

    def cancel(self, order: Order) -> None:
        """Cancel an order. It can still trade until the request arrives."""
        self._ask_about(order, Request.CANCEL)

    def cancel_all(self) -> None:
        self._blotter.request(Request.CANCEL_ALL, self._blotter.account)

    def wake_in(self, seconds: float) -> None:
        """Ask for one more call of `on_timer`."""
        delay = round(check_number("seconds", seconds, 0, 1e6) * SECOND)
        heapq.heappush(self._alarms, self._day.now + max(delay, 1))

    def _best(self, row: int) -> float | None:
        price, shares, *_ = self._sides.item(row)
        return self._exchange.in_currency(price) if shares else None

    def _ask_about(self, order: Any, request: Request, amount: int = 0) -> None:
        if not isinstance(order, Order):
            raise SettingError(f"expected an Order, as buy and sell give, not {order!r}")
        if order in self._blotter.live:
            self._blotter.request(request, self._blotter.live[order], amount)


def mid_of(day: Day) -> float:
    sides = day.world.book.sides
    (bid, bids, *_), (ask, asks, *_) = sides.item(0), sides.item(1)
    if not (bids and asks):
        return _last_of(day)
    return float(day.market.settings.exchange.in_currency((bid + ask) / 2))


def _last_of(day: Day) -> float:
    settings, trades = day.market.settings, day.trades
    ticks = trades["price"][-1] if len(trades) else np.rint(settings.scales.price)
    return float(settings.exchange.in_currency(ticks))
