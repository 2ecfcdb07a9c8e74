"""The adaptive market maker of ABIDES.

Its ladder is as wide as the recent spread, as large as a share of the last minute's volume, and
leans toward the side that has been trading. When the book turns lopsided it adds another ladder.
"""

import math
from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Levels, Scales, WakeSeconds
from marketloom.market.engine.draws import exponential
from marketloom.market.engine.world import SECOND, Turn, World, makers_away, send
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.quotes import touch
from marketloom.market.exchange.records import BUY, SELL, record

_FIRST_WIDTH, _WEIGHT_OF_LATEST_SPREAD, _LOOK_BACK = 50.0, 0.75, 60 * SECOND

RECORD = record(
    gap="f8",
    levels="i8",
    spacing="f8",
    participation="f8",
    lean="f8",
    balance="f8",
    width="f8",
    mid="i8",
    bought="i8",
    sold="i8",
    heavy_side="i8",
    agent="i8",
    round_trip="i8",
)


class AdaptiveMakerSettings(AgentSettings):
    wake_seconds: WakeSeconds = 60.0
    levels: Levels = 10
    spacing_spreads: float = Field(5.0, gt=0, le=100, description="The ladder's step, in spreads.")
    participation: float = Field(
        0.025, gt=0, le=10, description="The size at each price, as a share of a minute's volume."
    )
    lean_ticks: float = Field(
        4.0, ge=0, le=1000, description="How far one-way trading shifts the ladder."
    )
    imbalance: float = Field(
        0.9, gt=0, le=1, description="The imbalance of the book that sets off another ladder."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        return {
            "gap": self.wake_seconds * SECOND,
            "levels": self.levels,
            "spacing": self.spacing_spreads,
            "participation": self.participation,
            "lean": self.lean_ticks,
            "balance": 1 - self.imbalance,
            "width": _FIRST_WIDTH,
        }

    def orders_per_wake(self) -> int:
        # All of them can answer one event.
        return 2 * self.levels * (self.count + 1)


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    book = world.book
    me.agent, me.round_trip = turn.agent, turn.arrival - turn.now
    if not turn.first:
        cancel_all(book, turn.now, turn.agent)
        bid, ask, two_sided = touch(book)
        if two_sided:
            me.mid = (bid + ask) // 2
            me.width += _WEIGHT_OF_LATEST_SPREAD * (ask - bid - me.width)
        me.bought = me.sold = 0
        for number in range(book.tally[0].trades - 1, -1, -1):
            trade = book.trades[number]
            if trade.time < turn.now - _LOOK_BACK:
                break
            me.bought += trade.size * (trade.side == BUY)
            me.sold += trade.size * (trade.side == SELL)
        _lay_ladder(world, me, turn)
    return turn.now + int(me.gap * exponential(turn.key, 0))


@inner(forceinline=True)
def watch(world: World, me: Any, now: int) -> None:
    bids, offers = world.book.sides[0].shares, world.book.sides[1].shares
    heavy_side = int(offers < me.balance * bids) - int(bids < me.balance * offers)
    if heavy_side != me.heavy_side:
        me.heavy_side = heavy_side
        if heavy_side:
            key = world.agents[me.agent].key
            _lay_ladder(world, me, Turn(me.agent, now, now + me.round_trip, key, False))


@inner(forceinline=True)
def _lay_ladder(world: World, me: Any, turn: Turn) -> None:
    if me.mid == 0 or makers_away(world, turn.now):
        return
    volume = me.bought + me.sold
    centre = int(me.mid + me.lean * (me.bought - me.sold) / max(volume, 1))
    step, size = max(1, round(me.spacing * me.width)), max(1, round(me.participation * volume))
    bid, ask = centre - math.floor(me.width / 2), centre + math.ceil(me.width / 2)
    for rung in range(-me.levels, me.levels):
        price = bid + (rung + 1) * step if rung < 0 else ask + rung * step
        send(world, turn, BUY if rung < 0 else SELL, price, size, 0)


TYPE = AgentType("adaptive_maker", AdaptiveMakerSettings, RECORD, wake, watch)
