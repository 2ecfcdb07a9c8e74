"""A backtest: strategies on the same days, each against the days without it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from marketloom.core.hours import format_clock
from marketloom.execution.costs.estimates import daily_figures, interval
from marketloom.execution.paired import run_paired
from marketloom.execution.trading.trader import Trader, Trial
from marketloom.execution.window import STEPS, Window
from marketloom.market import SECOND, Market

_KEPT_DAILY = ("shortfall_bp", "raw_shortfall_bp", "fill_rate", "fees", "profit", "final_inventory")


def compare_strategies(
    market: Market,
    traders: Sequence[Trader],
    window: Window,
    days: range,
    *,
    seed: int,
    together: bool = False,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """The first strategy's figures, the set-up, and under `strategies` everything about each."""
    trials = [Trial(window, traders)] if together else [Trial(window, [t]) for t in traders]
    outcomes = run_paired(market, trials, days, seed, scheduler)
    daily = [daily_figures(o, t.lots, window) for o, t in zip(outcomes, traders, strict=True)]
    figures = [{name: interval(values) for name, values in own.items()} for own in daily]
    exchange, strategies = market.settings.exchange, []
    for trader, outcome, own, means in zip(traders, outcomes, daily, figures, strict=True):
        positions = outcome["held"] * exchange.lot
        low, high = np.quantile(positions, [0.05, 0.95], axis=0)
        strategies.append(
            {"name": trader.name, "quantity": exchange.in_shares(np.array(trader.lots))}
            | means
            | {
                "risk_bp": own["raw_shortfall_bp"].std(ddof=1) if len(days) > 1 else None,
                "shortfall_over_first_bp": interval(own["shortfall_bp"] - daily[0]["shortfall_bp"]),
                "rejections": dict(outcome["rejections"].most_common()),
                "impact_path_bp": interval(outcome["impact"]),
                "position_path": {"mean": positions.mean(axis=0), "low": low, "high": high},
                "daily": {name: own[name] for name in _KEPT_DAILY},
            }
        )
    middles = (window.grid[:STEPS] + window.grid[1 : STEPS + 1]) / 2
    return (
        figures[0]
        | describe_setup(market, window, days, seed)
        | {
            "together": together and len(traders) > 1,
            "luck_removed": market.driver is None,
            "strategies": strategies,
            "position_times": exchange.hours.clock(middles / SECOND),
        }
    )


def describe_setup(market: Market, window: Window, days: range, seed: int) -> dict[str, Any]:
    """What was run, for a saved result."""
    exchange = market.settings.exchange
    times = {"start": window.start, "end": window.end, "later": window.later, "close": window.close}
    return {
        "symbol": exchange.symbol,
        "days": len(days),
        "first_day": days.start,
        "seed": seed,
        **{
            name: format_clock(float(exchange.hours.clock(t / SECOND))) for name, t in times.items()
        },
        "trading_times": exchange.hours.clock(window.grid[[0, STEPS]] / SECOND),
        "impact_times": exchange.hours.clock(window.grid / SECOND),
        "scenario": market.settings.scenario.model_dump(exclude_defaults=True),
    }
