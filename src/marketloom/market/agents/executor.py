"""The compiled agent behind the built-in execution strategies.

It follows a schedule of the share of its order that should be done by each time or, with a
participation rate, that share of the market's volume. An aggressive executor closes the gap with
market orders. A passive one rests its next slice at its own side's best price, keeps its place
while that price holds, and crosses only for what is later than its `slack`, which shrinks to
nothing by the end.
"""

from typing import Any

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.market.agents.base import AgentSettings, AgentType, Scales
from marketloom.market.engine.alarms import NEVER
from marketloom.market.engine.world import Turn, World, send
from marketloom.market.exchange.matching import cancel_all
from marketloom.market.exchange.queues import side_row
from marketloom.market.exchange.records import IMMEDIATE, MARKET, record

_KNOTS = 513
_CLOSING_TRIES = 5

RECORD = record(
    side="i8",
    quantity="i8",
    start="i8",
    end="i8",
    interval="i8",
    participation="f8",
    slack="f8",
    schedule=("f8", _KNOTS),
    trades_seen="i8",
    volume_seen="i8",
    queued_at="i8",
)


class Executor(AgentSettings):
    """One order to work. Times are nanoseconds of trading since the open; sizes are lots."""

    count: int = Field(1, ge=1, le=1)
    quantity: int = Field(description="Negative sells; zero does nothing.")
    start: int = Field(ge=0)
    end: int = Field(gt=0)
    interval: int = Field(gt=0, description="The time between slices.")
    schedule: tuple[float, ...] = Field(
        (0.0, 1.0), description="The share done at equally spaced times from start to end."
    )
    participation: float = Field(0.0, ge=0, lt=1, description="If not zero, replaces the schedule.")
    slack: float = Field(0.0, ge=0, le=1, description="The share that may wait in the queue.")

    def fields(self, scales: Scales) -> dict[str, Any]:
        given, knots = np.linspace(0, 1, len(self.schedule)), np.linspace(0, 1, _KNOTS)
        return {
            "side": np.sign(self.quantity),
            "quantity": abs(self.quantity),
            "start": self.start,
            "end": self.end,
            "interval": self.interval,
            "participation": self.participation,
            "slack": self.slack,
            "schedule": np.interp(knots, given, self.schedule),
        }


@inner(forceinline=True)
def _due(world: World, me: Any, now: int, done: int) -> int:
    """The lots that should be done by the next slice."""
    if me.participation:
        book = world.book
        for number in range(me.trades_seen, book.tally[0].trades):
            me.volume_seen += book.trades[number].size * (book.trades[number].time >= me.start)
        me.trades_seen = book.tally[0].trades
        others = me.volume_seen - done
        return min(int(others * me.participation / (1 - me.participation)), me.quantity)
    place = min((now + me.interval - me.start) / (me.end - me.start), 1.0) * (_KNOTS - 1)
    knot = min(int(place), _KNOTS - 2)
    share = me.schedule[knot] + (place - knot) * (me.schedule[knot + 1] - me.schedule[knot])
    return int(share * me.quantity + 0.5)


@inner(forceinline=True)
def _resting(world: World, owner: int) -> int:
    lots, order = 0, world.book.accounts[owner].latest_order
    while order:
        lots += world.book.orders[order].remaining
        order = world.book.orders[order].owners_previous
    return lots


@inner(forceinline=True)
def wake(world: World, me: Any, turn: Turn) -> int:
    book, now = world.book, turn.now
    account = book.accounts[turn.agent]
    done, round_trip = me.side * account.position, turn.arrival - now
    if now < me.start:
        return me.start
    if done >= me.quantity or turn.arrival >= me.end:
        cancel_all(book, now, turn.agent)
        return NEVER
    due, last_slice = _due(world, me, now, done), now + me.interval >= me.end
    behind = max(due - done, 0)
    patient = min(behind, int(me.slack * me.quantity), me.quantity - due)
    near, resting = book.sides[side_row(me.side, False)], _resting(world, turn.agent)
    if near.best != me.queued_at or not 0 < resting <= patient:
        cancel_all(book, now, turn.agent)
        me.queued_at, resting = near.best, 0
    if near.shares:
        send(world, turn, me.side, near.best, patient - resting, 0)
    send(world, turn, me.side, 0, behind - patient, MARKET | IMMEDIATE)
    # It must learn what became of one slice before it sizes the next, or it would overshoot.
    gap = me.interval // _CLOSING_TRIES if last_slice else me.interval
    return now + max(gap, round_trip + 1)


TYPE = AgentType("executor", Executor, RECORD, wake)
