"""Latent liquidity: patient value traders, each with a reservation price of its own.

Reservation prices are dispersed around the fundamental and drift. A trader above it sells once
the market bids more than its price, and buys back below it; a trader below is the mirror image.
Traders further from the consensus hold stronger views and trade more, so the shares on offer
grow faster than the distance and pushing the price gets ever harder: impact is concave (Toth et
al. 2011). In time a trader gets used to what it has bought and is ready again, so impact fades.
"""

import math
from typing import Any

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales, WakeSeconds
from marketloom.market.engine.draws import normal, uniform
from marketloom.market.engine.world import (
    SECOND,
    Turn,
    World,
    after_activity,
    in_ticks,
    log_value,
    send,
)
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.quotes import touch
from marketloom.market.exchange.records import BUY, IMMEDIATE, SELL, record

# An order is shown only where value is unlikely to run it over before the next visit.
_SAFE_MOVES = 3.0

RECORD = record(
    gap="f8",
    offset="f8",
    drift="f8",
    drift_memory="f8",
    renewal="f8",
    appetite="f8",
    least="f8",
    shown="f8",
    safe_distance="f8",
    wander="f8",
    usual_position="f8",
)


class LatentSettings(AgentSettings):
    wake_seconds: WakeSeconds = Field(
        130.0, description="The time between the furthest trader's visits; near ones come sooner."
    )
    dispersion: float = Field(
        0.55, gt=0, le=10, description="The furthest reservation price, in daily volatilities."
    )
    capacity: float = Field(
        1.3, gt=0, le=100, description="The shares on each side, in days of institutions' flow."
    )
    conviction: float = Field(
        2.0, ge=0, le=4, description="The shares at a price grow as this power of its distance."
    )
    drift: float = Field(
        0.1,
        ge=0,
        le=1,
        description="How far a reservation price wanders, relative to its distance.",
    )
    renewal_seconds: float = Field(
        7200.0, gt=0, description="How long a trader takes to get used to its position."
    )
    shown: float = Field(
        0.02, ge=0, le=1, description="The share of its interest that a distant trader displays."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        # Most traders sit near the consensus, where small orders need a fine grain.
        edges = np.linspace(-1, 1, self.count + 1)
        edges *= np.abs(edges)
        distance = (edges[1:] + edges[:-1]) / 2
        appetite = np.diff(np.sign(edges) * np.abs(edges) ** (1 + self.conviction))
        seconds = self.wake_seconds * (0.05 + 0.95 * np.abs(distance))
        return {
            "gap": seconds * SECOND,
            "offset": distance * self.dispersion * scales.volatility,
            "drift": self.drift,
            "drift_memory": np.exp(-seconds / self.renewal_seconds),
            "renewal": -np.expm1(-seconds / self.renewal_seconds),
            "appetite": appetite * self.capacity * scales.daily_flow,
            "least": scales.order_size / 2,
            "shown": self.shown,
            "safe_distance": _SAFE_MOVES * scales.minute_move * np.sqrt(seconds / 60),
        }

    def wakes_per_day(self, seconds: float) -> float:
        return 6 * seconds / self.wake_seconds


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    book, today = world.book, world.clock[0].days_volatility
    cancel_all(book, turn.now, turn.agent)
    memory = 0.0 if turn.first else me.drift_memory
    me.wander = memory * me.wander + math.sqrt(1 - memory**2) * me.drift * normal(turn.key, 1)
    price = in_ticks(world, log_value(world, turn.now) + today * me.offset * (1 + me.wander))
    position = book.accounts[turn.agent].position
    me.usual_position += me.renewal * (position - me.usual_position)
    wanted = me.usual_position + me.appetite * (me.offset < 0) - position

    bid, ask, _ = touch(book)
    side = BUY if ask < price or (bid <= price and me.offset < 0) else SELL
    size = wanted if side == BUY else me.appetite - wanted
    limit = math.floor(price) if side == BUY else math.ceil(price)
    distance = ask - price if side == BUY else price - bid
    if distance < 0:
        send(world, turn, side, limit, int(size) * (size >= me.least), IMMEDIATE)
    elif min(distance, abs(today * me.offset) * price) > today * me.safe_distance:
        send(world, turn, side, limit, int(me.shown * size), 0)
    return after_activity(world, turn.now, me.gap * (0.5 + uniform(turn.key, 0)))


TYPE = AgentType("latent", LatentSettings, RECORD, wake)
