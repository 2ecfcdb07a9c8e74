"""Institutions: each works one large order after another, a small child order at a time.

The number of children has a Pareto tail, which gives order signs their long memory (Lillo, Mike
and Farmer 2005). What an institution wants never depends on the book, only how it gets it: it
crosses the spread, or waits in the queue when its own side is the thinner, and whatever is left
undone joins the next child.
"""

from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales
from marketloom.market.engine.draws import exponential, uniform
from marketloom.market.engine.world import (
    SECOND,
    Turn,
    World,
    after_activity,
    log_value,
    order_size,
    send,
)
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.quotes import shares_at, touch
from marketloom.market.exchange.records import BUY, IMMEDIATE, SELL, record

RECORD = record(
    gap="f8",
    tail="f8",
    longest="i8",
    limit="f8",
    informed="f8",
    horizon="i8",
    patience="f8",
    reach="f8",
    side="i8",
    children="i8",
    target="i8",
)


class InstitutionSettings(AgentSettings):
    orders_per_minute: float = Field(
        50.0, gt=0, le=1e5, description="Child orders from all institutions at the average pace."
    )
    tail: float = Field(
        1.5, ge=0.5, le=10, description="The Pareto exponent of the children in a large order."
    )
    longest: int = Field(60, ge=1, le=10**6, description="The most children in a large order.")
    position_limit: float = Field(
        0.0005, gt=0, le=100, description="The position that one unwinds, in days of their flow."
    )
    informed: float = Field(
        0.3, ge=0, le=1, description="The share of large orders that foresee value's next move."
    )
    foresight_seconds: float = Field(60.0, gt=0, le=86_400, description="How far they foresee.")
    patience: float = Field(
        0.6, ge=0, le=1, description="How readily a child joins a short queue instead of crossing."
    )
    reach: float = Field(
        0.3, ge=0, le=100, description="How far past the touch a child goes, in minute moves."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        return {
            "gap": 60 * SECOND * self.count / self.orders_per_minute,
            "tail": self.tail,
            "longest": self.longest,
            "limit": self.position_limit * scales.daily_flow,
            "informed": self.informed,
            "horizon": self.foresight_seconds * SECOND,
            "patience": self.patience,
            "reach": self.reach * scales.minute_move,
        }

    def wakes_per_day(self, seconds: float) -> float:
        return self.orders_per_minute * seconds / 60 / max(self.count, 1)


@inner(forceinline=True)
def _start_large_order(world: World, me: Any, turn: Turn) -> None:
    me.children = int(min(uniform(turn.key, 1) ** (-1 / me.tail), me.longest))
    chance_to_buy = 0.5 - 0.5 * me.target / me.limit
    if uniform(turn.key, 2) < me.informed:
        rises = log_value(world, turn.now + me.horizon) > log_value(world, turn.now)
        chance_to_buy += rises - 0.5
    me.side = BUY if uniform(turn.key, 3) < chance_to_buy else SELL


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    book = world.book
    cancel_all(book, turn.now, turn.agent)
    if not turn.first:
        if me.children == 0:
            _start_large_order(world, me, turn)
        me.children -= 1
        me.target += me.side * order_size(world, turn.key, 4)
    undone = me.target - book.accounts[turn.agent].position
    bid, ask, two_sided = touch(book)
    if two_sided:
        side, near, far = (BUY, bid, ask) if undone > 0 else (SELL, ask, bid)
        mine, theirs = shares_at(book, near), shares_at(book, far)
        if uniform(turn.key, 5) * (mine + theirs) < 2 * me.patience * theirs:
            send(world, turn, side, near, abs(undone), 0)
        else:
            send(world, turn, side, far + side * int(me.reach), abs(undone), IMMEDIATE)
    return after_activity(world, turn.now, me.gap * exponential(turn.key, 0))


TYPE = AgentType("institution", InstitutionSettings, RECORD, wake)
