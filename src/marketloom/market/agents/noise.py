"""Noise agents: each trades once a day, on a random side, mostly near the open or the close."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales
from marketloom.market.engine.alarms import NEVER
from marketloom.market.engine.draws import sign, uniform
from marketloom.market.engine.world import SECOND, Turn, World, order_size, send
from marketloom.market.exchange.queues import side_row
from marketloom.market.exchange.records import IMMEDIATE, MARKET, record


class NoiseSettings(AgentSettings):
    order_type: Literal["market", "touch"] = Field(
        "market", description="A market order, or a limit order at the other side's best price."
    )
    u_shape: float = Field(
        0.5, ge=0, le=1, description="The share who favour the ends of the day; others any time."
    )
    early_seconds: float = Field(
        0.0, ge=0, le=86_400, description="How long before the open they start to come, in vain."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        return {
            "flags": MARKET | IMMEDIATE if self.order_type == "market" else 0,
            "u_shape": self.u_shape,
            "early": self.early_seconds * SECOND,
        }


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    if turn.first:
        share = uniform(turn.key, 0)
        if uniform(turn.key, 1) < me.u_shape:
            share = 0.5 + np.cbrt(share / 4 - 0.125)  # the density is 12 (share - 1/2)^2
        time = int(share * (world.clock[0].close + me.early)) - me.early
        return time if time >= 0 else NEVER
    side = sign(turn.key, 0)
    against = world.book.sides[side_row(-side, False)]
    if against.shares:
        send(world, turn, side, against.best, order_size(world, turn.key, 1), me.flags)
    return NEVER


TYPE = AgentType("noise", NoiseSettings, record(early="i8", u_shape="f8", flags="i8"), wake)
