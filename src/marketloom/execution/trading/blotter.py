"""One account's orders and fills, in currency, shares and the trader's own time.

With latency L, a trader whose clock shows T knows the exchange as of T - L, and what it sends
arrives at T + L. The engine stands at T - L whenever the trader acts, so nothing later exists yet.
"""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from marketloom.execution.window import whole_units
from marketloom.market import SECOND, Day
from marketloom.market.exchange.records import (
    MARKET,
    MAX_ORDER_SIZE,
    NO_ASK,
    ORDER_TYPES,
    Request,
    Status,
)

OrderType = Literal["limit", "market", "immediate_or_cancel", "fill_or_kill", "post_only", "hidden"]

_OUTCOMES: dict[int, tuple[Any, str]] = {
    Status.SENT: ("sent", ""),
    Status.RESTING: ("resting", ""),
    Status.FILLED: ("filled", ""),
    Status.CANCELLED: ("cancelled", ""),
    Status.SELF_TRADE: ("cancelled", "it would have traded with another of its own orders"),
    Status.OUTSIDE_PRICE_BAND: ("rejected", "the price is outside the exchange's band"),
    Status.WOULD_TRADE: ("rejected", "a post-only order would have traded"),
    Status.NOTHING_TO_REPLACE: ("rejected", "the order to replace was no longer resting"),
}


@dataclass(eq=False, slots=True)
class Order:
    """An order as its sender knows it. `side` is 1 to buy and -1 to sell; times are seconds."""

    id: int
    side: int
    size: float
    price: float | None
    type: OrderType
    sent: float
    status: Literal["sent", "resting", "filled", "cancelled", "rejected"] = "sent"
    reason: str = ""
    arrived: float | None = None
    filled: float = 0
    remaining: float = 0


class Fill(NamedTuple):
    """One trade, made at `time` and heard of at `notified`. A negative `fee` is a rebate."""

    order: Order
    side: int
    size: float
    price: float
    fee: float
    passive: bool
    time: float
    notified: float


class Blotter:
    """Checks and sends orders. Those that arrive at `deadline` or later are rejected."""

    def __init__(self, day: Day, account: int, latency: int, deadline: int) -> None:
        self.day, self.account, self.latency, self.deadline = day, account, latency, deadline
        self.exchange = day.market.settings.exchange
        self.fills: list[Fill] = []
        self.rejections: Counter[str] = Counter()
        self.live: dict[Order, int] = {}
        # When the exchange will have answered each order, since a rejection wakes its sender.
        self.answers: deque[tuple[int, Order]] = deque()
        self._by_row: dict[int, Order] = {}
        self._lots_filled: Counter[int] = Counter()
        self._accounts = day.world.book.accounts
        self._sent = self._trades_seen = self._value_seen = 0

    @property
    def time(self) -> float:
        return (self.day.now + self.latency) / SECOND

    def totals(self) -> tuple[int, ...]:
        """Position, cash, and the values made and taken, in ticks and lots."""
        return self._accounts.item(self.account)[:4]

    def send(
        self, side: int, size: Any, price: Any, kind: Any, replacing: Order | None = None
    ) -> Order:
        now, self._sent = self.day.now, self._sent + 1
        arrival = now + 2 * self.latency
        kind = kind or ("market" if price is None else "limit")
        order = Order(self._sent, side, size, price, kind, (now + self.latency) / SECOND)
        self.answers.append((arrival + 1, order))
        lots = whole_units(size, self.exchange.lot) or 0
        ticks = 0 if price is None else whole_units(price, self.exchange.tick) or 0
        if reason := self._fault(order, lots, ticks, arrival, replacing):
            order.status, order.reason = "rejected", reason
            self.rejections[reason] += 1
            return order
        old = self.live[replacing] if replacing else 0
        row = self.day.send(arrival, self.account, side, ticks, lots, ORDER_TYPES[kind], old)
        order.remaining, self.live[order], self._by_row[row] = size, row, order
        return order

    def request(self, request: Request, subject: int, amount: int = 0) -> None:
        self.day.request(self.day.now + 2 * self.latency, request, subject, amount)

    def news(self) -> list[Fill | Order]:
        """Bring the orders up to date, and give the fills and rejections not yet told."""
        news: list[Fill | Order] = [*self._new_fills()]
        rows = self.day.world.book.orders
        for order, row in list(self.live.items()):
            arrived, _, remaining, *_, status = rows.item(row)
            if status:
                order.status, order.reason = _OUTCOMES[status]
                order.arrived = arrived / SECOND
                order.remaining = self.exchange.in_shares(remaining)
                if not remaining:
                    del self.live[order]
                if order.status == "rejected":
                    self.rejections[order.reason] += 1
        while self.answers and self.answers[0][0] <= self.day.now:
            if (order := self.answers.popleft()[1]).status == "rejected":
                news.append(order)
        return news

    def _new_fills(self) -> list[Fill]:
        value = sum(self.totals()[2:])
        if value == self._value_seen:
            return []
        trades, exchange, fills = self.day.trades[self._trades_seen :], self.exchange, []
        self._value_seen, self._trades_seen = value, self._trades_seen + len(trades)
        own = own_trades(self.day, trades, self.account)
        for time, lots, ticks, maker, taker, _ in own.tolist():
            passive = maker in self._by_row
            row = maker if passive else taker
            order = self._by_row[row]
            size, price = exchange.in_shares(lots), exchange.in_currency(ticks)
            self._lots_filled[row] += lots
            order.filled = exchange.in_shares(self._lots_filled[row])
            fee = size * price * exchange.fee_rate(passive)
            times = time / SECOND, (time + self.latency) / SECOND
            fills.append(Fill(order, order.side, size, price, fee, passive, *times))
        self.fills += fills
        return fills

    def _fault(self, order: Order, lots: int, ticks: int, arrival: int, old: Order | None) -> str:
        if not isinstance(order.type, str) or order.type not in ORDER_TYPES:
            return f"the type must be one of {', '.join(ORDER_TYPES)}"
        if lots <= 0:
            return f"the size must be a positive multiple of the lot, {self.exchange.lot:g}"
        if lots > MAX_ORDER_SIZE:
            return f"the size must be at most {MAX_ORDER_SIZE:,} lots"
        if ORDER_TYPES[order.type] & MARKET:
            if order.price is not None:
                return "a market order takes no price"
        elif ticks <= 0:
            return f"the price must be a positive multiple of the tick, {self.exchange.tick:g}"
        elif ticks >= NO_ASK:
            return _OUTCOMES[Status.OUTSIDE_PRICE_BAND][1]
        if old and old not in self.live:
            return _OUTCOMES[Status.NOTHING_TO_REPLACE][1]
        return "it would arrive after the end of trading" if arrival >= self.deadline else ""


def own_trades(day: Day, trades: np.ndarray, account: int) -> np.ndarray:
    """Those of `trades` in which an account took part."""
    owners = day.world.book.orders["owner"]
    return trades[(owners[trades["maker"]] == account) | (owners[trades["taker"]] == account)]
