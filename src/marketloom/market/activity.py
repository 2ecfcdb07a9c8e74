"""The `[activity]` table: how busy and how volatile each moment of a day is.

The pace of trading is an intraday curve, times a factor for the day, times the exponential of
three Ornstein-Uhlenbeck waves. Volatility has its own curve and its own wave, and shares the day
and two of the waves with the pace. Every factor has mean one. None depends on any agent.
"""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.core.settings import Settings
from marketloom.market.draws import Key, normal, subkey
from marketloom.market.exchange.records import record
from marketloom.market.world import CELL, World

Curve = Annotated[
    tuple[Annotated[float, Field(ge=1e-3, le=1e3)], ...], Field(min_length=1, max_length=2000)
]

_WAVE = record(spread="f8", memory="f8", on_pace="f8", on_variance="f8", level="f8")
_DAY = record(volume="f8", volatility="f8", correlation="f8")


class ActivitySettings(Settings):
    volume_curve: Curve = Field((1.0,), description="Relative pace in equal slices of the day.")
    volatility_curve: Curve = Field((1.0,), description="Relative volatility in the same way.")
    day_volume: float = Field(
        0.0, ge=0, le=2, description="Busy and quiet days: the spread of a day's log pace."
    )
    day_volatility: float = Field(
        0.0, ge=0, le=1.5, description="Wild and calm days: the spread of a day's log volatility."
    )
    day_correlation: float = Field(
        0.7, ge=-1, le=1, description="How much busy days are also the wild ones."
    )
    slow_waves: float = Field(0.0, ge=0, le=2, description="The spread of slow swings in log pace.")
    slow_seconds: float = Field(2400.0, gt=0, description="How long a slow swing lasts.")
    fast_waves: float = Field(0.0, ge=0, le=2, description="The spread of fast swings in log pace.")
    fast_seconds: float = Field(120.0, gt=0, description="How long a fast swing lasts.")
    flurries: float = Field(
        0.0, ge=0, le=2, description="The spread of brief swings in log pace that move no price."
    )
    flurry_seconds: float = Field(15.0, gt=0, description="How long a flurry lasts.")
    shared_clock: float = Field(
        1.0, ge=0, le=3, description="Variance grows as this power of the slow and fast swings."
    )
    volatility_waves: float = Field(
        0.0, ge=0, le=1.5, description="The spread of swings in log volatility at an even pace."
    )
    volatility_seconds: float = Field(1200.0, gt=0, description="How long such a swing lasts.")

    def compile(self, cells: int, cell_seconds: float) -> tuple[np.ndarray, ...]:
        """The typical day's cells, the law of days, and the waves."""
        typical = np.zeros(cells, CELL)
        pace = _stretch(self.volume_curve, cells)
        variance = _stretch(self.volatility_curve, cells) ** 2
        typical["pace"], typical["variance"] = pace / pace.mean(), variance / variance.mean()
        day = np.array([(self.day_volume, self.day_volatility, self.day_correlation)], _DAY)
        waves = [
            (spread, math.exp(-cell_seconds / seconds), on_pace, on_variance, 0.0)
            for spread, seconds, on_pace, on_variance in (
                (self.slow_waves, self.slow_seconds, 1, self.shared_clock),
                (self.fast_waves, self.fast_seconds, 1, self.shared_clock),
                (self.flurries, self.flurry_seconds, 1, 0),
                (self.volatility_waves, self.volatility_seconds, 0, 2),
            )
        ]
        return typical, day, np.array(waves, _WAVE)


def _stretch(curve: tuple[float, ...], cells: int) -> np.ndarray:
    def centres(count: int) -> np.ndarray:
        return (np.arange(count) + 0.5) / count

    return np.interp(centres(cells), centres(len(curve)), curve)


@inner()
def draw_activity(world: World, typical: np.ndarray, day: Any, waves: np.ndarray, key: Key) -> None:
    """Fill the day's cells."""
    busy = normal(key, 0)
    wild = day.correlation * busy + math.sqrt(1 - day.correlation**2) * normal(key, 1)
    days_pace = day.volume * (busy - day.volume / 2)
    days_variance = 2 * day.volatility * (wild - day.volatility)
    world.clock[0].days_volatility = math.exp(days_variance / 2)
    for cell in range(len(typical)):
        log_pace, log_variance = days_pace, days_variance
        for number in range(len(waves)):
            wave = waves[number]
            if wave.spread:
                memory = wave.memory if cell else 0.0
                shock = normal(subkey(key, 2 + number), cell)
                wave.level = memory * wave.level + math.sqrt(1 - memory**2) * shock
                pace, variance = wave.on_pace * wave.spread, wave.on_variance * wave.spread
                log_pace += pace * (wave.level - pace / 2)
                log_variance += variance * (wave.level - variance / 2)
        world.cells[cell].pace = typical[cell].pace * math.exp(log_pace)
        world.cells[cell].variance = typical[cell].variance * math.exp(log_variance)
