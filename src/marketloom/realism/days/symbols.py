"""Pooling symbols: each is brought to the typical symbol's volatility, volume, spread and depth.

Otherwise the gaps between symbols would drown every gap between real and simulated days.
"""

from dataclasses import replace

import numpy as np

from marketloom.core.days import prices
from marketloom.core.paths import Paths
from marketloom.realism.days.facts import day_facts
from marketloom.realism.statistics import series


def symbol_count(days: Paths) -> int:
    return 1 if days.labels is None else len(set(days.labels))


def on_one_scale(sides: dict[str, Paths]) -> dict[str, Paths]:
    """A symbol has one factor, estimated from all sides, so its gap between sides is kept."""
    pooled = {side: days for side, days in sides.items() if symbol_count(days) > 1}
    if not pooled:
        return sides
    together = Paths.concatenate(list(pooled.values()))
    facts = day_facts(together)
    symbol = np.unique(np.asarray(together.labels), return_inverse=True)[1]
    levels = {
        key: np.array([np.mean(facts[key][symbol == each]) for each in range(symbol.max() + 1)])
        for key in ("volatility", "volume", "trades", "spread", "depth")
        if key in facts
    }
    ends = np.cumsum([len(days) for days in pooled.values()])
    result = dict(sides)
    for (side, days), own in zip(pooled.items(), np.split(symbol, ends[:-1]), strict=True):
        factors: dict[str, np.ndarray] = {
            key: series.ratio(np.median(level[np.unique(own)]), level[own])[:, None]
            for key, level in levels.items()
        }
        result[side] = _scaled(days, factors)
    return result


def _scaled(days: Paths, factors: dict[str, np.ndarray]) -> Paths:
    scaled = replace(days, values=days.values.copy())
    price = prices(days)
    prices(scaled)[:] = price[:, :1] * (price / price[:, :1]) ** factors["volatility"]
    for name in factors.keys() & set(days.channels):
        scaled.channel(name)[:] *= factors[name]
    return scaled
