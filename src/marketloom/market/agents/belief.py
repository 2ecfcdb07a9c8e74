"""Heuristic-belief-learning agents (Gjerstad 2007).

From recent orders an agent judges how likely a bid at price p is to trade: the evidence for it is
every bid up to p that traded and every offer up to p; the evidence against is every bid from p up
that did not. It bids where that chance, times its surplus over its value, is greatest. Selling
is the mirror image.
"""

from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales, WakeSeconds
from marketloom.market.engine.draws import exponential, normal, sign
from marketloom.market.engine.world import (
    SECOND,
    Turn,
    World,
    in_ticks,
    log_value,
    order_size,
    send,
)
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.records import HIDDEN, MARKET, Book, Status, record


class BeliefSettings(AgentSettings):
    wake_seconds: WakeSeconds = 120.0
    noise_bp: float = Field(10.0, ge=0, le=5000, description="The spread of private values.")
    memory_orders: int = Field(40, ge=1, le=500, description="The recent orders learnt from.")

    def fields(self, scales: Scales) -> dict[str, Any]:
        gap = self.wake_seconds * SECOND
        return {"gap": gap, "noise": self.noise_bp * 1e-4, "memory": self.memory_orders}


@inner(forceinline=True)
def _was_seen(order: Any) -> bool:
    arrived = Status.SENT.value < order.status < Status.BAD_SIZE.value
    return arrived and not order.flags & (HIDDEN | MARKET)


@inner()
def best_price(book: Book, side: int, value: float, memory: int) -> int:
    """The recent price with the greatest expected surplus, or 0 if none has any."""
    last = book.tally[0].orders
    recent = range(max(1, last - memory + 1), last + 1)
    best, best_surplus = 0, 0.0
    for candidate in recent:
        price = book.orders[candidate].price
        if not _was_seen(book.orders[candidate]) or side * (value - price) <= best_surplus:
            continue
        supporting = opposing = 0
        for number in recent:
            order = book.orders[number]
            if _was_seen(order):
                if order.side != side or order.status == Status.FILLED.value:
                    supporting += side * (price - order.price) >= 0
                else:
                    opposing += side * (price - order.price) <= 0
        surplus = side * (value - price) * supporting / (supporting + opposing)
        if surplus > best_surplus:
            best, best_surplus = price, surplus
    return best


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    if not turn.first:
        cancel_all(world.book, turn.now, turn.agent)
        side = sign(turn.key, 1)
        value = in_ticks(world, log_value(world, turn.now) + me.noise * normal(turn.key, 2))
        price = best_price(world.book, side, value, me.memory)
        if price:
            send(world, turn, side, price, order_size(world, turn.key, 3), 0)
    return turn.now + int(me.gap * exponential(turn.key, 0))


TYPE = AgentType("belief", BeliefSettings, record(gap="f8", noise="f8", memory="i8"), wake)
