"""The state that agents share, and the few things that an agent can do with it.

Time is trading time in nanoseconds since the open. An agent wakes on the exchange's clock, at
the instant that its request for a quote arrives there, with any cancellations sent alongside.
The quote takes one latency to reach it, and its orders take another to come back.
"""

import math
from typing import NamedTuple

import numpy as np

from marketloom.compiled import inner
from marketloom.market.engine.alarms import NEVER
from marketloom.market.engine.draws import Key, uniform
from marketloom.market.exchange.matching import new_order
from marketloom.market.exchange.records import Book, Request, record

SECOND = 10**9

AGENT = record(key="u8", wakes="i8", latency="i8", mean_latency="i8", index="u4", kind="u1")
MESSAGE = record(time="i8", subject="i8", amount="i8", request="i8")
# A cell is some ten seconds over which activity is constant. Each field is relative to a
# typical day's average.
CELL = record(pace="f8", variance="f8")
CLOCK = record(
    now="i8",
    close="i8",
    opening_price="f8",
    steps_per_ns="f8",
    cell_length="i8",
    days_volatility="f8",
    makers_leave="i8",
    makers_return="i8",
    bar_length="i8",
    bars="i8",
    trades_in_bars="i8",
    first_message="i8",
    messages="i8",
    headroom="i8",
)


class World(NamedTuple):
    """`fundamental` is the log of value over the opening price; `wire` holds messages in flight."""

    clock: np.ndarray
    book: Book
    agents: np.ndarray
    alarms: np.ndarray
    wire: np.ndarray
    fundamental: np.ndarray
    cells: np.ndarray
    sizes: np.ndarray
    bars: np.ndarray


class Turn(NamedTuple):
    """One wake of one agent. The `first` is at the open, to choose when to start."""

    agent: int
    now: int
    arrival: int
    key: Key
    first: bool


@inner(forceinline=True)
def post(world: World, arrival: int, request: int, subject: int, amount: int) -> None:
    """Put a message on the wire, which stays sorted by arrival and then by sending."""
    clock, wire = world.clock[0], world.wire
    mask = len(wire) - 1
    place = clock.messages
    clock.messages += 1
    while place > clock.first_message and wire[(place - 1) & mask].time > arrival:
        wire[place & mask] = wire[(place - 1) & mask]
        place -= 1
    message = wire[place & mask]
    message.time, message.request = arrival, request
    message.subject, message.amount = subject, amount


@inner(forceinline=True)
def send(world: World, turn: Turn, side: int, price: int, size: int, flags: int) -> None:
    """Send an order; a size of zero sends nothing."""
    if size > 0:
        order = new_order(world.book, turn.agent, side, price, size, flags)
        post(world, turn.arrival, Request.SUBMIT.value, order, 0)


@inner(forceinline=True)
def log_value(world: World, time: int) -> float:
    """The log fundamental at its latest step."""
    step = min(int(time * world.clock[0].steps_per_ns), len(world.fundamental) - 1)
    return world.fundamental[np.uint64(step)]


@inner(forceinline=True)
def in_ticks(world: World, log_price: float) -> float:
    return world.clock[0].opening_price * math.exp(min(log_price, 5.0))


@inner(forceinline=True)
def last_price(world: World) -> int:
    """The latest trade's price or, before any, the opening price."""
    trades = world.book.tally[0].trades
    return world.book.trades[trades - 1].price if trades else round(world.clock[0].opening_price)


@inner(forceinline=True)
def order_size(world: World, key: Key, slot: int) -> int:
    return world.sizes[np.uint64(uniform(key, slot) * len(world.sizes))]


@inner(forceinline=True)
def makers_away(world: World, now: int) -> bool:
    return world.clock[0].makers_leave <= now < world.clock[0].makers_return


@inner(forceinline=True)
def after_activity(world: World, now: int, gap: float) -> int:
    """The time by which as much has happened as in `gap` nanoseconds at the average pace."""
    length = world.clock[0].cell_length
    for cell in range(now // length, len(world.cells)):
        pace, end = world.cells[cell].pace, (cell + 1) * length
        if gap < (end - now) * pace:
            return now + int(gap / pace) + 1
        gap -= (end - now) * pace
        now = end
    return NEVER
