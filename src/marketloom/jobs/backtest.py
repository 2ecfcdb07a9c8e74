"""Test trading strategies in a market that reacts to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from marketloom.execution import Choices, Window, check_days, compare_strategies, traders_of
from marketloom.jobs.delivery import delivered
from marketloom.jobs.load import load_market
from marketloom.market import Market
from marketloom.report import Result, backtest_page, backtest_summary
lazy from marketloom.data import Reading


def backtest(
    model: str | Path | Market,
    strategy: Choices = "twap",
    quantity: float | str | None = None,
    *,
    start: str | None = None,
    end: str | None = None,
    n: int = 200,
    interval: float | None = None,
    latency_ms: float = 1.0,
    together: bool = False,
    changes: Mapping[str, Any] | None = None,
    fundamental: Any = None,
    reading: Reading | None = None,
    seed: int = 0,
    first_day: int = 0,
    scheduler: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Result:
    """Run `n` days with and without each strategy, on the same random draws.

    Args:
        strategy: a built-in's name, `FILE.py:CLASS`, a `Strategy` or its class; or a list of
            those, or a mapping from names to them.
        quantity: the shares to buy or, if negative, to sell. `"2%"` is that much of a usual day's
            volume.
        start, end: times of day; by default one hour, from half an hour after the open.
        interval: seconds between slices; by default 1 to 30, shorter for a larger order.
        latency_ms: the one-way delay to the exchange.
        together: trade all strategies at once in one market, instead of each alone.
        changes: the market's settings to change, by name, such as its scenario.
        fundamental: a path model, or prices, for the market's value to follow.
        reading: how to read those prices.
        out: a folder for `report.html` and `result.json`.
    """
    days = check_days(n, first_day, seed)
    market = load_market(model, changes, fundamental=fundamental, reading=reading)
    window = Window.between(market.settings, start, end, interval)

    def run() -> dict[str, Any]:
        traders = traders_of(strategy, market, window, quantity, latency_ms)
        return compare_strategies(
            market, traders, window, days, seed=seed, together=together, scheduler=scheduler
        )

    return delivered(run, backtest_page, backtest_summary, out, overwrite)
