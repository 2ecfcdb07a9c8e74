"""Momentum agents: each samples the mid, and follows its short average across its long one."""

from typing import Any, Self

from pydantic import Field, model_validator

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales, WakeSeconds
from marketloom.market.engine.draws import exponential
from marketloom.market.engine.world import SECOND, Turn, World, order_size, send
from marketloom.market.exchange.quotes import touch
from marketloom.market.exchange.records import BUY, SELL, record

_MEMORY = 128

# Running totals of bid plus ask, so that an average is one subtraction.
RECORD = record(gap="f8", short="i8", long="i8", samples="i8", totals=("i8", _MEMORY))


class MomentumSettings(AgentSettings):
    wake_seconds: WakeSeconds = 37.0
    short_samples: int = Field(20, ge=1, description="The samples in the short average.")
    long_samples: int = Field(50, lt=_MEMORY, description="The samples in the long average.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.short_samples >= self.long_samples:
            raise ValueError("short_samples must be fewer than long_samples")
        return self

    def fields(self, scales: Scales) -> dict[str, Any]:
        gap = self.wake_seconds * SECOND
        return {"gap": gap, "short": self.short_samples, "long": self.long_samples}


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    bid, ask, two_sided = touch(world.book)
    if two_sided:
        total = me.totals[me.samples % _MEMORY] + bid + ask
        me.samples += 1
        me.totals[me.samples % _MEMORY] = total
        if me.samples > me.long:
            short = total - me.totals[(me.samples - me.short) % _MEMORY]
            long = total - me.totals[(me.samples - me.long) % _MEMORY]
            side = BUY if short * me.long >= long * me.short else SELL
            send(world, turn, side, ask if side == BUY else bid, order_size(world, turn.key, 1), 0)
    return turn.now + int(me.gap * exponential(turn.key, 0))


TYPE = AgentType("momentum", MomentumSettings, RECORD, wake)
