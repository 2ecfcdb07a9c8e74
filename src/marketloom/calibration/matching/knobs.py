"""The settings that are matched. Moves are counted in doubts: each one's prior deviation."""

import math
from typing import NamedTuple

import numpy as np

from marketloom.market import Market
from marketloom.market.estimates import MAX_ORDERS_PER_MINUTE


class Knob(NamedTuple):
    """`doubt` is the prior's standard deviation, in logs if `low` is positive."""

    low: float
    high: float
    doubt: float

    def moved(self, value: float, doubts: float) -> float:
        shift = doubts * self.doubt
        moved = value * math.exp(shift) if self.low > 0 else value + shift
        return min(max(moved, self.low), self.high)

    def between(self, start: float, end: float) -> float:
        if self.low > 0:
            start, end = (math.log(max(value, self.low)) for value in (start, end))
        return (end - start) / self.doubt


KNOBS = {
    "fundamental.volatility_bp": Knob(0.1, 5000, 0.5),
    "orders.size": Knob(1e-12, 1e12, 0.5),
    "orders.dispersion": Knob(0.1, 1.6, 0.25),
    "fundamental.shock_bp": Knob(0.01, 2000, 0.4),
    "fundamental.overreaction": Knob(-0.5, 0.8, 0.15),
    "fundamental.overreaction_seconds": Knob(8, 1200, 0.6),
    "fundamental.trend": Knob(-0.4, 0.8, 0.07),
    "fundamental.excited_pace": Knob(0, 0.8, 0.1),
    "fundamental.excited_variance": Knob(0, 0.6, 0.08),
    "fundamental.leverage": Knob(-0.3, 0.3, 0.035),
    "activity.round_time_pace": Knob(0, 2, 0.1),
    "activity.round_time_volatility": Knob(0, 2, 0.1),
    "activity.slow_waves": Knob(0.02, 1.2, 0.3),
    "activity.fast_waves": Knob(0.02, 1.2, 0.3),
    "activity.fast_seconds": Knob(20, 1200, 0.4),
    "activity.flurries": Knob(0.02, 2.5, 0.25),
    "activity.flurry_share": Knob(0.02, 1, 0.3),
    "activity.flurry_seconds": Knob(2, 120, 0.5),
    "activity.shared_clock": Knob(0, 2.5, 0.25),
    "activity.volatility_waves": Knob(0.01, 0.8, 0.4),
    "dealer.spread_bp": Knob(0.01, 1000, 0.7),
    "dealer.size": Knob(0.02, 200, 0.25),
    "dealer.crossing": Knob(0, 1, 0.15),
    "institution.informed": Knob(0, 1, 0.06),
    "institution.patience": Knob(0, 1, 0.3),
    "institution.orders_per_minute": Knob(0.5, MAX_ORDERS_PER_MINUTE, 0.5),
}

# Large enough to stand out from noise, and small enough to stay nearly linear.
NUDGES = np.array([0.7 * min(1, 0.3 / knob.doubt) for knob in KNOBS.values()])


def moved(market: Market, doubts: np.ndarray) -> dict[str, float]:
    """The settings of `market` after each knob has moved by so many doubts."""
    moves = zip(KNOBS, doubts.tolist(), strict=True)
    return {name: KNOBS[name].moved(market.settings.get(name), move) for name, move in moves}


def room(market: Market) -> np.ndarray:
    """(down then up, knob): how far each can move before it meets a limit."""
    values = [(knob, market.settings.get(name)) for name, knob in KNOBS.items()]
    return np.array([[k.between(v, limit) for limit in (k.low, k.high)] for k, v in values]).T


def between(start: Market, end: Market) -> np.ndarray:
    """How far each knob is from one market to the other."""
    return np.array([KNOBS[n].between(start.settings.get(n), end.settings.get(n)) for n in KNOBS])
