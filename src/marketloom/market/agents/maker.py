"""The market maker of Chakraborty and Kearns (2011).

At a constant rate it withdraws its orders and lays a new ladder on both sides of the current
price. It knows nothing of value and minds no inventory: it earns when the price comes back.
"""

from typing import Any

from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Levels, Scales, WakeSeconds
from marketloom.market.engine.draws import uniform
from marketloom.market.engine.world import SECOND, Turn, World, last_price, makers_away, send
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.quotes import touch
from marketloom.market.exchange.records import BUY, SELL, record

_SPACING_IN_MINUTE_MOVES = 0.5


class MakerSettings(AgentSettings):
    wake_seconds: WakeSeconds = 10.0
    levels: Levels = 5
    spacing_bp: float | None = Field(
        None, gt=0, le=1000, description="The step of the ladder; by default half a minute's move."
    )
    size: float | None = Field(
        None, gt=0, le=1e12, description="Shares at each price; by default the mean order."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        spacing = _SPACING_IN_MINUTE_MOVES * scales.minute_move
        return {
            "gap": self.wake_seconds * SECOND,
            "levels": self.levels,
            "spacing": max(1.0, scales.ticks(self.spacing_bp) if self.spacing_bp else spacing),
            "size": max(1, round(self.size / scales.lot if self.size else scales.order_size)),
        }

    def orders_per_wake(self) -> int:
        return 2 * self.levels


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    bid, ask, two_sided = touch(world.book)
    twice_price = bid + ask if two_sided else 2 * last_price(world)
    cancel_all(world.book, turn.now, turn.agent)
    if not makers_away(world, turn.now):
        for level in range(1, me.levels + 1):
            distance = int(level * me.spacing + 0.5)
            send(world, turn, BUY, (twice_price + 1) // 2 - distance, me.size, 0)
            send(world, turn, SELL, twice_price // 2 + distance, me.size, 0)
    # On round seconds it would be between ladders just when scheduled orders arrive.
    return turn.now + (int(me.gap * uniform(turn.key, 0)) + 1 if turn.first else me.gap)


TYPE = AgentType(
    "maker", MakerSettings, record(gap="i8", levels="i8", spacing="f8", size="i8"), wake
)
