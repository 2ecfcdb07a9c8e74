"""Value agents: each estimates the fundamental from noisy looks, buys it cheap and sells it dear.

The estimate is a Kalman filter for the Ornstein-Uhlenbeck log value. Over a gap t, with
f = exp(-k t), the mean m and variance P become f m and f^2 P + s^2 (1 - f^2) / 2k; a look y with
noise variance N then moves m toward y by the gain P / (P + N). The agent compares the mid with
the value that it expects at the close.
"""

import math
from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales, WakeSeconds
from marketloom.market.engine.draws import exponential, normal, sign, uniform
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
from marketloom.market.exchange.quotes import touch
from marketloom.market.exchange.records import BUY, SELL, record

RECORD = record(
    gap="f8",
    noise="f8",
    reversion="f8",
    resting_variance="f8",
    aggression="f8",
    depth="f8",
    mean="f8",
    variance="f8",
    looked="i8",
    filters="?",
)


class ValueSettings(AgentSettings):
    wake_seconds: WakeSeconds = 175.0
    noise_bp: float = Field(5.0, ge=0, le=5000, description="The error of one look at value.")
    filter: bool = Field(True, description="Weigh all looks, or else trust only the latest.")
    half_life_hours: float | None = Field(
        None, ge=1e-3, description="The half-life that they believe in; by default the true one."
    )
    aggression: float = Field(
        0.1, ge=0, le=1, description="The share of orders sent straight to the other side's price."
    )
    depth_spreads: float = Field(
        2.0, ge=0, le=100, description="How far from that price the rest may lie, in spreads."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        half_life = 3600 * (self.half_life_hours or scales.half_life_hours)
        reversion = math.log(2) / half_life
        return {
            "gap": self.wake_seconds * SECOND,
            "noise": self.noise_bp * 1e-4,
            "reversion": reversion / SECOND,
            "resting_variance": scales.volatility**2 / scales.seconds / (2 * reversion),
            "aggression": self.aggression,
            "depth": self.depth_spreads,
            "filters": self.filter and self.noise_bp > 0,
        }


@inner(forceinline=True)
def update_belief(me: Any, now: int, look: float) -> None:
    gain = 1.0
    if me.filters:
        faded = -math.expm1(-me.reversion * (now - me.looked))
        me.mean *= 1 - faded
        me.variance += faded * (2 - faded) * (me.resting_variance - me.variance)
        gain = me.variance / (me.variance + me.noise**2)
    me.mean += gain * (look - me.mean)
    me.variance *= 1 - gain
    me.looked = now


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    now, key = turn.now, turn.key
    if not turn.first:
        cancel_all(world.book, now, turn.agent)
        update_belief(me, now, log_value(world, now) + me.noise * normal(key, 1))
        value = in_ticks(world, me.mean * math.exp(-me.reversion * (world.clock[0].close - now)))
        bid, ask, two_sided = touch(world.book)
        if two_sided:
            side = SELL if value + 0.5 < (bid + ask) // 2 else BUY
            passive = uniform(key, 2) >= me.aggression
            depth = passive * int(uniform(key, 3) * me.depth * (ask - bid))
            price = (ask if side == BUY else bid) - side * depth
        else:
            side, price = sign(key, 2), int(value + 0.5)
        send(world, turn, side, price, order_size(world, key, 4), 0)
    return now + int(me.gap * exponential(key, 0))


TYPE = AgentType("value", ValueSettings, RECORD, wake)
