"""Means over days, with 95% intervals.

Shortfall is mostly the luck of the day's price. The run without the trader shows that luck, so it
serves as a control variate: each day's shortfall is less the sum over steps of that run's price
move times the share of the order usually still to do. "Usually" is the mean of the other days, so
the term's mean is zero whatever the strategy does, and skill in timing stays in the result.

The largest point of a noisy mean path overstates its peak. The peak is therefore read at the end
of the order, unless half of the days show it clearly elsewhere; it is then read there on the other
half, and the other way about.
"""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from marketloom.execution.costs.outcome import Outcome
from marketloom.execution.window import STEPS, Window

_MEANS = (
    "raw_shortfall_bp",
    "unfilled_charge_bp",
    "vwap_slippage_bp",
    "fill_rate",
    "fees",
    "fees_bp",
    "participation",
    "passive_share",
    "volume",
    "profit",
    "final_inventory",
    "peak_inventory",
)


def interval(values: np.ndarray) -> dict[str, Any]:
    """Student's interval for the mean over the first axis, leaving out days with no value."""
    values = values[~np.isnan(values.reshape(len(values), -1)).any(axis=1)]
    unknown = np.full(values.shape[1:], np.nan)
    mean = values.mean(axis=0) + 0.0 if len(values) else unknown
    margin = _margin(values, 0.975) if len(values) > 1 else unknown
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


def daily_figures(outcome: Outcome, lots: int, window: Window) -> dict[str, np.ndarray]:
    """Each figure's value on each day."""
    luck, impact = luck_bp(outcome["held"], outcome["luck"], lots), outcome["impact"]
    shortfall, replay = outcome["raw_shortfall_bp"] - luck, outcome["raw_replay_bp"] - luck
    return {
        "shortfall_bp": shortfall,
        "shortfall": 1e-4 * shortfall * outcome["order_value"],
        "peak_impact_bp": peaks(impact),
        "later_impact_bp": impact[:, np.searchsorted(window.grid, window.later)],
        "closing_impact_bp": impact[:, -1],
        "replay_shortfall_bp": replay,
        "replay_error_bp": shortfall - replay,
    } | {name: outcome[name] for name in _MEANS}


def luck_bp(held: np.ndarray, moves: np.ndarray, lots: int) -> np.ndarray:
    """What each day's price moves cost an order that is worked at the usual pace."""
    if not lots:
        return np.zeros(len(held))
    usual = (held.sum(axis=0) - held) / (len(held) - 1) if len(held) > 1 else held
    return ((lots - usual) / abs(lots) * moves).sum(axis=1)


def peaks(impact: np.ndarray) -> np.ndarray:
    """Each day's impact at the time of the peak, which other days chose."""
    values = impact[:, STEPS].copy()
    if len(impact) >= 4:
        for half in (0, 1):
            others = impact[1 - half :: 2]
            gain = others - others[:, [STEPS]]
            clear = gain.mean(axis=0) > _margin(gain, 0.999)
            if clear.any():
                values[half::2] = impact[half::2, np.argmax(gain.mean(axis=0) * clear)]
    return values


def _margin(values: np.ndarray, level: float) -> np.ndarray:
    return stdtrit(len(values) - 1, level) * values.std(axis=0, ddof=1) / np.sqrt(len(values))
