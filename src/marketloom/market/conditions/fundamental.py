"""The `[fundamental]` table: the value that traders estimate.

Its log follows dx = -k x dt + s dW + jumps, the Ornstein-Uhlenbeck process with megashocks of
Byrd (2019). Each step uses the exact transition, and a megashock decays from its own instant, so
the law at the steps is the same for any step length. The whole day is drawn before the open:
who looks at the value cannot change it.

Moves can excite trading. With z the recent move in units of its usual size, the pace is
multiplied by 1 - w + w z^2, and variance by the same with a weight of its own, so that a move
begets trades and further moves. A slower average of signed moves raises both after a fall.
"""

import math
from typing import Any

import numpy as np
from pydantic import Field

from marketloom.compiled import inner
from marketloom.core.settings import Settings
from marketloom.market.engine.draws import Key, correlated, exponential, normal, sign, subkey
from marketloom.market.engine.world import World
from marketloom.market.exchange.records import record

_MAX_EXCITEMENT, _MAX_SURPRISE = 20.0, 10.0
_LAW = record(
    steps_per_cell="i8",
    reversion="f8",
    step_volatility="f8",
    steps_between_shocks="f8",
    shock="f8",
    shock_spread="f8",
    shock_tail="f8",
    overreaction="f8",
    overreaction_memory="f8",
    trend="f8",
    trend_memory="f8",
    excited_pace="f8",
    excited_variance="f8",
    excitement_memory="f8",
    leverage="f8",
    leverage_memory="f8",
)


class FundamentalSettings(Settings):
    volatility_bp: float = Field(
        100.0, ge=0, le=5000, description="The volatility of value over a session, shocks apart."
    )
    half_life_hours: float = Field(
        1000.0, ge=1e-3, description="The time for value to return half way to the opening price."
    )
    step_seconds: float = Field(1.0, ge=0.01, le=3600, description="How often value changes.")
    shocks_per_day: float = Field(
        0.0, ge=0, le=1000, description="The mean number of news shocks (megashocks) in a session."
    )
    shock_bp: float = Field(100.0, ge=0, le=5000, description="The mean size of a shock.")
    shock_spread_bp: float = Field(20.0, ge=0, le=5000, description="The spread of that size.")
    shock_tail: float = Field(
        0.0, ge=0, le=2, description="The spread of a log factor on that size: rare big news."
    )
    overreaction: float = Field(
        0.0, ge=-2, le=1, description="The share of a move that fades; if negative, moves go on."
    )
    overreaction_seconds: float = Field(180.0, gt=0, description="How long the fading takes.")
    trend: float = Field(
        0.0, ge=-1, le=2, description="How much further a move slowly goes, as a share of itself."
    )
    trend_seconds: float = Field(900.0, gt=0, description="How long that takes.")
    excited_pace: float = Field(
        0.0, ge=0, le=0.9, description="The share of trading that price moves set off."
    )
    excited_variance: float = Field(
        0.0, ge=0, le=0.9, description="The share of variance that earlier moves set off."
    )
    excitement_seconds: float = Field(40.0, gt=0, description="How long a move excites.")
    leverage: float = Field(
        0.0, ge=-0.5, le=0.5, description="The rise in log volatility after a typical recent fall."
    )
    leverage_seconds: float = Field(600.0, gt=0, description="How long a fall is remembered.")

    def compile(self, session_seconds: float, steps_per_cell: int) -> np.ndarray:
        """The law, in steps."""
        step = self.step_seconds
        reversion = math.log(2) * step / (3600 * self.half_life_hours)
        exact_steps = -math.expm1(-2 * reversion) / (2 * reversion)
        law = (
            steps_per_cell,
            reversion,
            self.volatility_bp * 1e-4 * math.sqrt(exact_steps * step / session_seconds),
            session_seconds / step / self.shocks_per_day if self.shocks_per_day else math.inf,
            self.shock_bp * 1e-4,
            self.shock_spread_bp * 1e-4,
            self.shock_tail,
            self.overreaction,
            math.exp(-step / self.overreaction_seconds),
            self.trend,
            math.exp(-step / self.trend_seconds),
            self.excited_pace,
            self.excited_variance,
            math.exp(-step * steps_per_cell / self.excitement_seconds),
            self.leverage,
            math.exp(-step * steps_per_cell / self.leverage_seconds),
        )
        return np.array([law], _LAW)


@inner(fastmath={"contract"})
def draw_fundamental(world: World, law: Any, key: Key) -> None:
    """Fill the day's fundamental, and let its moves excite the day's cells."""
    path, moves, news = world.fundamental, subkey(key, 0), subkey(key, 1)
    decay, fading, overreaction = (
        math.exp(-law.reversion),
        law.overreaction_memory,
        law.overreaction,
    )
    shocks, next_shock = 0, law.steps_between_shocks * exponential(news, 0)
    lasting = passing = to_come = recent = drift = path[0] = 0.0
    excitement = 1.0
    for row in range(len(world.cells)):
        cell = world.cells[row]
        nerves = math.exp(-law.leverage * (drift + law.leverage))
        cell.pace, cell.variance = cell.pace * nerves, cell.variance * nerves**2
        usual = law.step_volatility * math.sqrt(cell.variance * law.steps_per_cell)
        cell.variance *= 1 + law.excited_variance * (excitement - 1)
        volatility, moved = law.step_volatility * math.sqrt(cell.variance), 0.0
        first = row * law.steps_per_cell + 1
        for step in range(first, min(first + law.steps_per_cell, len(path))):
            move = volatility * normal(moves, step)
            while next_shock <= step:
                size = law.shock + law.shock_spread * normal(news, 4 * shocks + 1)
                size *= math.exp(law.shock_tail * normal(news, 4 * shocks + 3))
                age = step - next_shock
                move += sign(news, 4 * shocks + 2) * size * math.exp(-law.reversion * age)
                shocks += 1
                next_shock += law.steps_between_shocks * exponential(news, 4 * shocks)
            lasting = decay * lasting + (1 - overreaction + law.trend) * move
            passing = fading * passing + overreaction * move
            to_come = law.trend_memory * to_come + law.trend * move
            path[step] = lasting + passing - to_come
            moved += move
        if usual > 0:
            surprise = min(max(moved / usual, -_MAX_SURPRISE), _MAX_SURPRISE)
            recent = correlated(recent, law.excitement_memory, surprise)
            drift = correlated(drift, law.leverage_memory, surprise)
            excitement = min(recent**2, _MAX_EXCITEMENT)
            cell.pace *= 1 + law.excited_pace * (excitement - 1)
