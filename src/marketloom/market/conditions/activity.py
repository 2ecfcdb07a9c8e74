"""The `[activity]` table: how busy and how volatile each moment of a day is.

The pace of trading is an intraday curve, times a factor for the day, times the exponential of
three Ornstein-Uhlenbeck waves. Volatility has its own curve and its own wave, and shares the day
and two of the waves with the pace. Every factor has mean one. None depends on any agent.

Both curves can rise just after round times of day, when news is due and schedules start.
"""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.core.settings import Settings
from marketloom.market.engine.draws import Key, correlated, normal, subkey
from marketloom.market.engine.world import CELL, World
from marketloom.market.exchange.records import record

Curve = Annotated[
    tuple[Annotated[float, Field(ge=1e-3, le=1e3)], ...], Field(min_length=1, max_length=2000)
]

_WAVE = record(spread="f8", memory="f8", level="f8")
_DAY = record(
    volume="f8",
    volatility="f8",
    correlation="f8",
    waves="f8",
    shared_clock="f8",
    flurry_share="f8",
    flurries="f8",
)
# Wild days tend to be the eventful ones, and quiet days the ones that trade in fits and starts.
_WILD_WITH_EVENTFUL, _BUSY_WITH_FITFUL = 0.5, -0.5
# Each period's share of the rise. A half hour is also a quarter hour and a fifth minute.
_ROUND_TIMES, _ROUND_TIME_SECONDS = {1800: 0.5, 900: 0.35, 300: 0.15}, 120


class ActivitySettings(Settings):
    volume_curve: Curve = Field((1.0,), description="Relative pace in equal slices of the day.")
    volatility_curve: Curve = Field((1.0,), description="Relative volatility in the same way.")
    round_time_pace: float = Field(
        0.0, ge=0, le=10, description="The rise in pace on each half hour; less each five minutes."
    )
    round_time_volatility: float = Field(
        0.0, ge=0, le=10, description="The rise in volatility at the same times."
    )
    day_volume: float = Field(
        0.0, ge=0, le=2, description="Busy and quiet days: the spread of a day's log pace."
    )
    day_volatility: float = Field(
        0.0, ge=0, le=1.5, description="Wild and calm days: the spread of a day's log volatility."
    )
    day_correlation: float = Field(
        0.7, ge=-1, le=1, description="How much busy days are also the wild ones."
    )
    day_waves: float = Field(
        0.0, ge=0, le=1, description="Eventful and even days: the spread of the swings' log size."
    )
    day_flurries: float = Field(
        0.0, ge=0, le=1, description="Fitful and steady days: the spread of the flurries' log size."
    )
    slow_waves: float = Field(0.0, ge=0, le=2, description="The spread of slow swings in log pace.")
    slow_seconds: float = Field(2400.0, gt=0, description="How long a slow swing lasts.")
    fast_waves: float = Field(0.0, ge=0, le=2, description="The spread of fast swings in log pace.")
    fast_seconds: float = Field(120.0, gt=0, description="How long a fast swing lasts.")
    flurries: float = Field(
        0.0, ge=0, le=3, description="The spread of brief swings in log pace that move no price."
    )
    flurry_share: float = Field(
        1.0, ge=0, le=1, description="The share of trading that comes in flurries."
    )
    flurry_seconds: float = Field(15.0, gt=0, description="How long a flurry lasts.")
    shared_clock: float = Field(
        1.0, ge=0, le=3, description="Variance grows as this power of the slow and fast swings."
    )
    volatility_waves: float = Field(
        0.0, ge=0, le=1.5, description="The spread of swings in log volatility at an even pace."
    )
    volatility_seconds: float = Field(1200.0, gt=0, description="How long such a swing lasts.")

    def compile(self, clock: np.ndarray, cell_seconds: float) -> tuple[np.ndarray, ...]:
        """The typical day's cells at these times of day, the law of days, and the waves."""
        typical, rise = np.zeros(len(clock), CELL), after_round_times(clock)
        pace = _stretch(self.volume_curve, len(clock)) * (1 + self.round_time_pace * rise)
        volatility = _stretch(self.volatility_curve, len(clock))
        variance = (volatility * (1 + self.round_time_volatility * rise)) ** 2
        typical["pace"], typical["variance"] = pace / pace.mean(), variance / variance.mean()
        day = (self.day_volume, self.day_volatility, self.day_correlation, self.day_waves)
        waves = [
            (spread, math.exp(-cell_seconds / seconds), 0.0)
            for spread, seconds in (
                (self.slow_waves, self.slow_seconds),
                (self.fast_waves, self.fast_seconds),
                (self.flurries, self.flurry_seconds),
                (self.volatility_waves, self.volatility_seconds),
            )
        ]
        days = np.array([(*day, self.shared_clock, self.flurry_share, self.day_flurries)], _DAY)
        return typical, days, np.array(waves, _WAVE)


def after_round_times(clock: np.ndarray) -> np.ndarray:
    """1 on the half hour and less on other round times, fading after each."""
    fading = [np.exp(-(clock % period) / _ROUND_TIME_SECONDS) for period in _ROUND_TIMES]
    return np.average(fading, axis=0, weights=list(_ROUND_TIMES.values()))


def _stretch(curve: tuple[float, ...], cells: int) -> np.ndarray:
    def centres(count: int) -> np.ndarray:
        return (np.arange(count) + 0.5) / count

    return np.interp(centres(cells), centres(len(curve)), curve)


@inner(forceinline=True)
def _unit_mean(spread: float, draw: float) -> float:
    """The log of a lognormal factor with mean one."""
    return spread * (draw - spread / 2)


@inner()
def draw_activity(world: World, typical: np.ndarray, day: Any, waves: np.ndarray, key: Key) -> None:
    """Fill the day's cells."""
    busy = normal(key, 0)
    wild = correlated(busy, day.correlation, normal(key, 1))
    eventful = math.exp(day.waves * correlated(wild, _WILD_WITH_EVENTFUL, normal(key, 2)))
    fitful = math.exp(day.flurries * correlated(busy, _BUSY_WITH_FITFUL, normal(key, 7)))
    days_pace, days_variance = _unit_mean(day.volume, busy), _unit_mean(2 * day.volatility, wild)
    world.clock[0].days_volatility = math.exp(days_variance / 2)
    slow, fast, flurry, own = waves[0], waves[1], waves[2], waves[3]
    for cell in range(len(typical)):
        for number in range(len(waves)):
            wave = waves[number]
            if wave.spread:
                fresh = normal(subkey(key, 3 + number), cell)
                wave.level = correlated(wave.level, wave.memory, fresh) if cell else fresh
        log_pace = days_pace
        log_variance = days_variance + _unit_mean(2 * eventful * own.spread, own.level)
        for spread, level in ((eventful * slow.spread, slow.level), (fast.spread, fast.level)):
            log_pace += _unit_mean(spread, level)
            log_variance += _unit_mean(day.shared_clock * spread, level)
        flurries = 1 + day.flurry_share * (
            math.exp(_unit_mean(fitful * flurry.spread, flurry.level)) - 1
        )
        world.cells[cell].pace = typical[cell].pace * math.exp(log_pace) * flurries
        world.cells[cell].variance = typical[cell].variance * math.exp(log_variance)
