"""From settings in human units to the arrays that the event loop runs on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from marketloom.market.agents import AGENT_TYPES
from marketloom.market.agents.base import AgentSettings
from marketloom.market.engine.alarms import NEVER, new_alarms
from marketloom.market.engine.bars import CHANNELS
from marketloom.market.engine.world import AGENT, CELL, CLOCK, MESSAGE, SECOND, World
from marketloom.market.exchange.records import new_book
from marketloom.market.settings import MarketSettings

_CELL_SECONDS = 10


class Assembly(NamedTuple):
    """A world, each agent type's records at the open, and the laws that its days are drawn from."""

    world: World
    crowds: tuple[np.ndarray, ...]
    activity: tuple[np.ndarray, ...]
    law: np.ndarray


def assemble(
    settings: MarketSettings, visitors: Sequence[AgentSettings], guests: int, recording: bool
) -> Assembly:
    """Accounts are numbered: the residents, then `visitors`, then guests run from Python."""
    scales, step = settings.scales, settings.fundamental.step_seconds
    steps_per_cell = max(1, round(_CELL_SECONDS / step))
    cell_seconds = steps_per_cell * step
    cells = math.ceil(scales.seconds / cell_seconds)
    middles = settings.exchange.hours.clock((np.arange(cells) + 0.5) * cell_seconds)
    activity = settings.activity.compile(middles, cell_seconds)

    def time_of(name: str) -> int:
        clock = getattr(settings.scenario, name)
        return NEVER if clock is None else round(settings.elapsed(name, clock) * SECOND)

    cell_length = math.ceil(cell_seconds * SECOND)
    burst = slice(time_of("burst_start") // cell_length, time_of("burst_end") // cell_length)
    activity[0]["variance"][burst] *= settings.scenario.burst_factor**2

    tables = [table for table in (*settings.residents, *visitors) if table.count]
    agents, crowds = _populate(tables, settings)
    clock = np.zeros(1, CLOCK)
    for field, value in {
        "close": round(scales.seconds * SECOND),
        "opening_price": scales.price,
        "steps_per_ns": 1 / (step * SECOND),
        "cell_length": cell_length,
        "makers_leave": time_of("makers_leave"),
        "makers_return": time_of("makers_return"),
        "bar_length": settings.exchange.bar_seconds * SECOND,
        "headroom": 1 + sum(table.orders_per_wake() for table in tables),
    }.items():
        clock[field] = value
    world = World(
        clock,
        new_book(round(scales.price), len(agents) + guests, recording=recording),
        agents,
        new_alarms(len(agents)),
        np.zeros(256, MESSAGE),
        np.zeros(int(scales.seconds / step) + 1),
        np.zeros(cells, CELL),
        settings.orders.quantiles(scales.lot),
        np.zeros((int(scales.seconds // settings.exchange.bar_seconds), len(CHANNELS))),
    )
    return Assembly(
        world, crowds, activity, settings.fundamental.compile(scales.seconds, steps_per_cell)
    )


def _populate(
    tables: list[AgentSettings], settings: MarketSettings
) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    kinds = [agent_type.settings for agent_type in AGENT_TYPES]
    crowds = [
        np.zeros(sum(table.count for table in tables if type(table) is kind.settings), kind.record)
        for kind in AGENT_TYPES
    ]
    agents = np.zeros(sum(table.count for table in tables), AGENT)
    placed = [0] * len(kinds)
    for table in tables:
        kind = kinds.index(type(table))
        rows = agents[sum(placed) :][: table.count]
        rows["kind"], rows["mean_latency"] = kind, table.latency_ms * 1e6
        rows["index"] = placed[kind] + np.arange(table.count)
        for field, value in table.fields(settings.scales).items():
            crowds[kind][field][placed[kind] :][: table.count] = value
        placed[kind] += table.count
    return agents, tuple(crowds)
