"""Dealers: market makers who follow value and mind their inventory.

A dealer quotes around the fundamental, shifted against its position, so that buying from it lifts
the price until other traders take the position off its hands. Behind the best quote, its ladder
holds about the shares that would shift it that far. Spreads widen with volatility, and a quote
that rounding to the tick leaves with little edge is smaller.
"""

import math
from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Levels, Scales, WakeSeconds
from marketloom.market.engine.draws import uniform
from marketloom.market.engine.world import (
    SECOND,
    Turn,
    World,
    after_activity,
    in_ticks,
    log_value,
    makers_away,
    send,
)
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.queues import side_row
from marketloom.market.exchange.records import BUY, SELL, record

RECORD = record(
    gap="f8", levels="i8", half_spread="f8", spacing="f8", size="f8", crossing="f8", skew="f8"
)


class DealerSettings(AgentSettings):
    wake_seconds: WakeSeconds = 5.0
    levels: Levels = 3
    spread_bp: float = Field(
        1.0, ge=0, le=2000, description="The spread wanted at average volatility, before rounding."
    )
    size: float = Field(
        1.0, gt=0, le=1e4, description="The shares at a dealer's best quote, in mean orders."
    )
    spacing: float = Field(
        0.15, gt=0, le=100, description="The ladder's first step, in minute moves; steps double."
    )
    inventory: float = Field(
        0.001,
        gt=0,
        le=100,
        description="The joint position that shifts quotes a minute's move, in days of flow.",
    )

    crossing: float = Field(
        1.0, ge=0, le=1, description="The chance that it trades against a stale quote in its way."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        move = max(scales.minute_move, 0.01)
        return {
            "gap": self.wake_seconds * SECOND,
            "levels": self.levels,
            "half_spread": scales.ticks(self.spread_bp) / 2,
            "spacing": self.spacing * move,
            "size": self.size * scales.order_size,
            "crossing": self.crossing,
            "skew": move * self.count / (self.inventory * scales.daily_flow),
        }

    def orders_per_wake(self) -> int:
        return 2 * self.levels


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    clock, now = world.clock[0], turn.now
    cancel_all(world.book, now, turn.agent)
    if not makers_away(world, now):
        skew = me.skew * clock.days_volatility
        shift = -skew * world.book.accounts[turn.agent].position / clock.opening_price
        centre = in_ticks(world, log_value(world, now) + shift)
        half_spread = me.half_spread * math.sqrt(world.cells[now // clock.cell_length].variance)
        for side in (BUY, SELL):
            wanted = side * centre - half_spread
            price = math.ceil(wanted) - 1
            size = me.size * (0.1 + 1.8 * (wanted - price))
            if uniform(turn.key, 1) > me.crossing:
                price = min(price, side * world.book.sides[side_row(-side, False)].best - 1)
            step = me.spacing * clock.days_volatility
            for _ in range(me.levels):
                send(world, turn, side, side * price, int(size) + 1, 0)
                ticks = int(step) + 1
                price, size, step = price - ticks, max(ticks / skew, me.size), min(2 * step, 1e6)
    return after_activity(world, now, me.gap * (0.5 + uniform(turn.key, 0)))


TYPE = AgentType("dealer", DealerSettings, RECORD, wake)
