"""Calibrate to a few days of an order book, as a LOBSTER sample has.

One day of quotes says much about spread, depth and the rate of trading, but there are no dates to
hold back or resample. So the facts are matched and no search follows.
"""

from statistics import NormalDist
from typing import Any

import numpy as np

from marketloom.calibration import FEWEST_DATES, LEVEL
from marketloom.core.days import TradingDays
from marketloom.core.words import count_of, date_span
from marketloom.jobs.calibrating.fine_bars import on_bars_of
from marketloom.jobs.calibrating.plan import Vary
from marketloom.jobs.calibrating.start import Start
from marketloom.market import Market
from marketloom.realism import compare_days, day_facts

_FACT_OF = {"fundamental.volatility_bp": "volatility", "orders.size": "volume"}


def suits(real: TradingDays, market: Market, vary: Vary) -> bool:
    """Whether these are a few days of quotes, for a market whose dealers can match them."""
    return (
        real.date_count < FEWEST_DATES
        and {"spread", "depth"} <= set(real.session.channels)
        and market.settings.institution.count > 0
        and not vary
    )


def calibrate_few(
    real: TradingDays, start: Start[Market], seed: int
) -> tuple[dict[str, Any], Market]:
    """The content of `result.json`, and the market."""
    market, simulated = on_bars_of(real, start.build(**start.values), seed)
    facts, reach = day_facts(simulated), NormalDist().inv_cdf((1 + LEVEL) / 2) / len(real) ** 0.5
    values = {name: start.values[name] for name, fact in _FACT_OF.items() if fact in facts}
    factors = {name: np.exp(reach * np.log(facts[_FACT_OF[name]]).std()) for name in values}
    content: dict[str, Any] = start.described(real.symbol) | {
        "subtitle": f"{count_of(len(real), 'day')}{date_span(real.session.dates)}: none held back",
        "parameters": values,
        "intervals": {n: (value / factors[n], value * factors[n]) for n, value in values.items()},
        "findings": {"not_pinned_down": list(values), "at_edge": {}, "fits": None},
        "search": None,
        "days": {"fitted": len(real), "held_back": 0},
        "comparison": compare_days(real.paths, simulated, tick=real.tick, seed=seed),
    }
    return content, market
