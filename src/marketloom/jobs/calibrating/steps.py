"""The steps of one calibration, which differ between a market and a user's own model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from marketloom.calibration import LEAST_BUDGET, hold_back
from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError
from marketloom.core.model import Model
from marketloom.jobs.calibrating import few_days
from marketloom.jobs.calibrating.fine_bars import merged, on_bars_of
from marketloom.jobs.calibrating.plan import Plan
from marketloom.jobs.calibrating.search import Real, comparison, paths_of, search
from marketloom.jobs.calibrating.start import function_start, market_start
from marketloom.market import Market

Source = Market | Callable[..., Model]

# A longer day costs more, and counts for more of the budget.
_LONG_DAY_SECONDS = 10 * 3600


def calibrate_one(source: Source, real: Real, plan: Plan) -> tuple[dict[str, Any], Model]:
    """The content of `result.json`, and the calibrated model."""
    if not isinstance(source, Market):
        return _calibrate_function(source, real, plan)
    if not isinstance(real, TradingDays):
        raise DataError("a market is fitted to bars: give files, a frame or `trading_days(...)`")
    return _calibrate_market(source, real, plan)


def _calibrate_function(
    function: Callable[..., Model], real: Real, plan: Plan
) -> tuple[dict[str, Any], Model]:
    held = hold_back(paths_of(real), plan.holdout)
    content, model, simulated = search(real, held, lambda: function_start(function, plan), plan)
    content["comparison"] = comparison(real, held, simulated, plan.seed)
    return content | {"notes": real.notes if isinstance(real, TradingDays) else ()}, model


def _calibrate_market(
    market: Market, real: TradingDays, plan: Plan
) -> tuple[dict[str, Any], Market]:
    coarse, long_days = merged(real), max(1.0, real.hours.seconds / _LONG_DAY_SECONDS)
    plan = replace(plan, budget=max(round(plan.budget / long_days), LEAST_BUDGET))
    if few_days.suits(real, market, plan.vary):
        content, found = few_days.calibrate_few(real, market_start(market, coarse, plan), plan.seed)
    else:
        held = hold_back(real.paths, plan.holdout)
        content, found, simulated = search(
            coarse, held, lambda: market_start(market, coarse[~held], plan), plan
        )
        if coarse is not real:
            found, simulated = on_bars_of(real, found, plan.seed)
        content["comparison"] = comparison(real, held, simulated, plan.seed)
    return content | {"notes": coarse.notes}, found
