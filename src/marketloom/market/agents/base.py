"""What an agent type is made of: its settings, its record and its `wake`."""

import zlib
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from marketloom.core.settings import Settings

MAX_AGENTS = 2_000_000

Count = Annotated[int, Field(ge=0, le=MAX_AGENTS, description="The number of these agents.")]
WakeSeconds = Annotated[
    float, Field(ge=0.001, le=1e6, description="The mean time between one agent's visits.")
]
Levels = Annotated[int, Field(ge=1, le=100, description="The prices quoted on each side.")]


class Scales(NamedTuple):
    """The market's own yardsticks, for turning human units into ticks, lots and nanoseconds."""

    price: float  # in ticks
    lot: float  # in shares
    seconds: float  # of trading in a session
    volatility: float  # of the log fundamental over a session
    half_life_hours: float
    order_size: float  # in lots
    daily_flow: float  # lots that institutions send in a typical session

    def ticks(self, basis_points: float) -> float:
        return basis_points * 1e-4 * self.price

    @property
    def minute_move(self) -> float:
        """The fundamental's volatility over a minute, in ticks."""
        return self.price * self.volatility * (60 / self.seconds) ** 0.5


class AgentSettings(Settings):
    """The table of one agent type."""

    count: Count = 0
    latency_ms: float = Field(
        1.0, ge=0, le=60_000, description="The one-way delay; each agent has 0.5 to 1.5 times it."
    )

    def fields(self, scales: Scales) -> dict[str, Any]:
        """The fields of the agents' records at the open, each one value or one for each agent."""
        raise NotImplementedError

    def orders_per_wake(self) -> int:
        """The most orders that one agent sends at once."""
        return 2

    def wakes_per_day(self, seconds: float) -> float:
        """About how often each agent wakes."""
        return seconds / getattr(self, "wake_seconds", seconds)


class AgentType(NamedTuple):
    """`wake(world, me, turn)` acts and gives the time to wake again.

    `watch(world, me, now)`, if there is one, runs after every event.
    """

    name: str
    settings: type[AgentSettings]
    record: np.dtype
    wake: Callable[..., int]
    watch: Callable[..., None] | None = None

    @property
    def tag(self) -> int:
        """Keys the type's draws by name, so that a new type leaves the others' draws alone."""
        return zlib.crc32(self.name.encode())
