"""What one round changes, given the real days and days simulated at the present settings."""

from typing import Any

import numpy as np
from scipy.optimize import lsq_linear

from marketloom.calibration.matching import knobs
from marketloom.calibration.matching.facts import Facts
from marketloom.core.paths import Paths
from marketloom.market import Market
from marketloom.market.curves import intraday_curves

_DAY_SPREADS = {"volatility": "activity.day_volatility", "volume": "activity.day_volume"}
_DAY_CORRELATION, _DAY_FLURRIES = "activity.day_correlation", "activity.day_flurries"
MATCHED = (*knobs.KNOBS, *_DAY_SPREADS.values(), _DAY_CORRELATION, _DAY_FLURRIES)

_LONGEST_STEP = 2.5
# No model matches a fact more closely than this share of its spread across days.
_MODEL_ERROR = 0.12
# The levels that users look at first are matched to this share, however few the days.
_SET_ERRORS = {"volatility": 0.015, "volume": 0.015, "spread": 0.03, "depth": 0.03}
# Real trades print between ticks too, so the bounce can be matched only roughly.
_SET_ERRORS["trade_step"] = 0.06
# A fact that stays more errors away than this loses its pull, so that it cannot drag the others.
_OUT_OF_REACH, _REWEIGHTINGS = 3.0, 5
# The preset's spreads across days count as this many real days.
_PRIOR_DAYS = 8
_CURVE_DAMPING = 0.8


def shape_settings(
    start: Market, market: Market, real: Facts, simulated: Facts, slopes: np.ndarray
) -> dict[str, float]:
    """One Gauss-Newton step, which trades the gap in the facts against the way from `start`."""
    variance = np.maximum(simulated.values.var(axis=0), real.values.var(axis=0)) + 1e-4
    error = np.sqrt(variance * (1 / len(real.values) + _MODEL_ERROR**2))
    error = np.array([_SET_ERRORS.get(*pair) for pair in zip(real.names, error, strict=True)])
    gap = (real.values.mean(axis=0) - simulated.values.mean(axis=0)) / error
    travelled, weight = knobs.between(start, market), np.ones(len(gap))
    down, up = knobs.room(market)
    limits = down.clip(-_LONGEST_STEP, 0), up.clip(0, _LONGEST_STEP)
    for _ in range(_REWEIGHTINGS):
        design = np.r_[slopes * (weight / error)[:, None], np.eye(len(travelled))]
        step = lsq_linear(design, np.r_[gap * weight, -travelled], limits, "bvls").x
        weight = (1 + (gap - slopes @ step / error) ** 2 / _OUT_OF_REACH**2) ** -0.5
    return knobs.moved(market, step)


def curves(market: Market, real: Paths, simulated: Paths) -> dict[str, Any]:
    """Scale each intraday curve by what its output lacks."""
    wanted, found = intraday_curves(real), intraday_curves(simulated)
    changes = {}
    for name in wanted:
        curve = np.array(market.settings.get(name)) * (wanted[name] / found[name]) ** _CURVE_DAMPING
        changes[name] = (curve / curve.mean()).clip(0.01, 100).round(3).tolist()
    return changes


def day_spreads(start: Market, market: Market, real: Facts, simulated: Facts) -> dict[str, float]:
    """Give the day factors whatever variance across days the rest of the model leaves over."""
    facts, count = [fact for fact in _DAY_SPREADS if fact in real.names], len(real.values)
    if count < 2:
        return {}
    names = [_DAY_SPREADS[fact] for fact in facts]
    measured = _day_factors(market, names) + real.covariance(facts) - simulated.covariance(facts)
    trust = (count - 1) / (count - 1 + _PRIOR_DAYS)
    wanted = trust * measured + (1 - trust) * _day_factors(start, names)
    spreads = np.sqrt(np.diag(wanted).clip(1e-4, 1))
    changes = dict(zip(names, spreads.tolist(), strict=True))
    if len(names) == 2:
        changes[_DAY_CORRELATION] = float(np.clip(wanted[0, 1] / spreads.prod(), -1, 1))
        real_variance, own = (f.covariance(["log_volume_roughness"]) for f in (real, simulated))
        needed = market.settings.get(_DAY_FLURRIES) * np.sqrt(real_variance / (own + 1e-9))
        usual = start.settings.get(_DAY_FLURRIES)
        changes[_DAY_FLURRIES] = float(min(trust * needed + (1 - trust) * usual, 2 * usual, 1))
    return changes


def _day_factors(market: Market, names: list[str]) -> np.ndarray:
    """The covariance of the factors whose spreads have these names."""
    spreads = np.array([market.settings.get(name) for name in names])
    correlation = np.where(np.eye(len(names)), 1, market.settings.get(_DAY_CORRELATION))
    return np.outer(spreads, spreads) * correlation
