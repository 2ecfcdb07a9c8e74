"""The event loop. It returns to Python when time is up, an array is full or a guest has traded."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.market.agents import AGENT_TYPES
from marketloom.market.conditions.activity import draw_activity
from marketloom.market.conditions.fundamental import draw_fundamental
from marketloom.market.engine.alarms import NEVER, ring_all, set_alarm
from marketloom.market.engine.bars import close_bar
from marketloom.market.engine.draws import Key, subkey, uniform
from marketloom.market.engine.world import Turn, World, post
from marketloom.market.exchange.matching import handle, new_order
from marketloom.market.exchange.queues import clear
from marketloom.market.exchange.records import Request, has_room

Crowds = tuple[np.ndarray, ...]

_TAGS = np.array([agent_type.tag for agent_type in AGENT_TYPES])


class Stop(IntEnum):
    ON_TIME = 0
    FULL = 1
    INTERRUPTED = 2


@inner(inline="always")
def _wake_nobody(world: World, crowds: Crowds, agent: Any, turn: Turn) -> int:
    return NEVER


@inner(inline="always")
def _nobody_watches(world: World, crowds: Crowds, now: int) -> None:
    pass


def _also_waking(kind: int, wake: Callable[..., int], others: Callable[..., int]) -> Any:
    @inner(inline="always")
    def wake_agent(world: World, crowds: Crowds, agent: Any, turn: Turn) -> int:
        if agent.kind == kind:
            return wake(world, crowds[kind][agent.index], turn)
        return others(world, crowds, agent, turn)

    return wake_agent


def _also_watching(kind: int, watch: Callable[..., None], others: Callable[..., None]) -> Any:
    @inner(inline="always")
    def watch_book(world: World, crowds: Crowds, now: int) -> None:
        for index in range(len(crowds[kind])):
            watch(world, crowds[kind][index], now)
        others(world, crowds, now)

    return watch_book


# Compiled code cannot look a function up in a list, so the list becomes a chain of tests.
_wake, _watch = _wake_nobody, _nobody_watches
for _kind, _type in enumerate(AGENT_TYPES):
    _wake = _also_waking(_kind, _type.wake, _wake)
    if _type.watch:
        _watch = _also_watching(_kind, _type.watch, _watch)


@entry()
def open_day(
    world: World, activity: Any, law: np.ndarray, seed: Key, symbol: int, day: int
) -> None:
    """Empty the book, draw the day, and set every agent to wake at the open."""
    key = subkey(subkey(subkey(seed, 0), symbol), day)
    clock = world.clock[0]
    clock.now = clock.bars = clock.trades_in_bars = clock.first_message = clock.messages = 0
    clear(world.book)
    typical, days, waves = activity
    draw_activity(world, typical, days[0], waves, subkey(key, 0))
    draw_fundamental(world, law[0], subkey(key, 1))
    for agent in world.agents:
        agent.key, agent.wakes = subkey(subkey(key, _TAGS[agent.kind]), agent.index), 0
        agent.latency = agent.mean_latency * (0.5 + uniform(agent.key, 2**40))
    ring_all(world.alarms, len(world.agents))


@entry()
def advance(world: World, crowds: Crowds, until: int) -> int:
    """Handle every event before `until`. At equal times bars close, then messages, then wakes."""
    clock, book, wire = world.clock[0], world.book, world.wire
    tally, mask = book.tally[0], len(wire) - 1
    tally.interrupted = False
    bar_end = (clock.bars + 1) * clock.bar_length
    while not tally.interrupted:
        alarm, message = world.alarms[1], wire[clock.first_message & mask]
        arrival = message.time if clock.first_message < clock.messages else NEVER
        now = min(arrival, alarm.time, until)
        while bar_end <= now:
            close_bar(world)
            bar_end += clock.bar_length
        clock.now = now
        if now == until:
            return Stop.ON_TIME.value
        if _is_full(world):
            return Stop.FULL.value
        if now == arrival:
            clock.first_message += 1
            handle(book, now, message.request, message.subject, message.amount)
        else:
            number = alarm.agent
            agent = world.agents[np.uint64(number)]
            key = subkey(agent.key, agent.wakes)
            turn = Turn(number, now, now + 2 * agent.latency, key, agent.wakes == 0)
            agent.wakes += 1
            set_alarm(world.alarms, number, _wake(world, crowds, agent, turn))
        _watch(world, crowds, now)
    return Stop.INTERRUPTED.value


@inner(forceinline=True)
def _is_full(world: World) -> bool:
    clock = world.clock[0]
    flying = clock.messages - clock.first_message
    return (flying + clock.headroom > len(world.wire)) | (not has_room(world.book, clock.headroom))


@entry()
def send_order(
    world: World, arrival: int, owner: int, side: int, price: int, size: int, flags: int, old: int
) -> int:
    """Send an order for Python, in place of order `old` unless that is 0. Gives 0 if full."""
    if _is_full(world):
        return 0
    order = new_order(world.book, owner, side, price, size, flags)
    post(world, arrival, Request.REPLACE.value if old else Request.SUBMIT.value, order, old)
    return order


@entry()
def send_request(world: World, arrival: int, request: int, subject: int, amount: int) -> bool:
    """Send a cancellation or reduction for Python. Gives False if full."""
    if _is_full(world):
        return False
    post(world, arrival, request, subject, amount)
    return True
