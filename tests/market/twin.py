"""An order book of plain lists, slow and obvious, for the compiled one to agree with."""

from collections import defaultdict
from dataclasses import dataclass


@dataclass
class Order:
    id: int
    owner: int
    side: int
    price: int
    size: int
    kind: str


class ListBook:
    def __init__(self):
        self.resting, self.trades, self.orders = [], [], 0
        self.position, self.cash = defaultdict(int), defaultdict(int)

    def submit(self, owner, side, price, size, kind):
        self.orders += 1
        order = Order(self.orders, owner, side, price, size, kind)
        within = [
            other
            for other in self.resting
            if other.side != side and (kind == "market" or side * (price - other.price) >= 0)
        ]
        within.sort(key=lambda other: (side * other.price, other.kind == "hidden", other.id))
        available = sum(other.size for other in within if other.owner != owner)
        if (kind == "post_only" and within) or (kind == "fill_or_kill" and available < size):
            return
        for other in within:
            if order.size and other.owner == owner:
                self.reduce(other.id, other.size)
            elif order.size:
                self._trade(order, other, min(order.size, other.size))
        if order.size and kind in ("limit", "post_only", "hidden"):
            self.resting.append(order)

    def reduce(self, order_id, size):
        for order in self.resting:
            if order.id == order_id:
                order.size -= size
        self.resting = [order for order in self.resting if order.size > 0]

    def cancel(self, order_id):
        self.resting = [order for order in self.resting if order.id != order_id]

    def cancel_all(self, owner):
        self.resting = [order for order in self.resting if order.owner != owner]

    def replace(self, order_id, *details):
        if any(order.id == order_id for order in self.resting):
            self.cancel(order_id)
            self.submit(*details)
        else:
            self.orders += 1

    def levels(self, side):
        shares = defaultdict(int)
        for order in self.resting:
            if order.side == side and order.kind != "hidden":
                shares[order.price] += order.size
        return [[price, shares[price]] for price in sorted(shares, reverse=side > 0)]

    def _trade(self, taker, maker, size):
        self.trades.append((size, maker.price, maker.id, taker.id))
        for order in (taker, maker):
            self.position[order.owner] += order.side * size
            self.cash[order.owner] -= order.side * size * maker.price
        taker.size -= size
        self.reduce(maker.id, size)
