"""Measure how a market's price responds to orders of different sizes and speeds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from marketloom.execution import PARTICIPATIONS, SIZES, Window, check_days, study_impact
from marketloom.jobs.delivery import delivered
from marketloom.jobs.load import load_market
from marketloom.market import Market
from marketloom.report import Result, impact_page, impact_summary


def impact(
    model: str | Path | Market,
    *,
    sizes: Sequence[float | str] = SIZES,
    participations: Sequence[float | str] = PARTICIPATIONS,
    start: str | None = None,
    end: str | None = None,
    n: int = 100,
    changes: Mapping[str, Any] | None = None,
    seed: int = 0,
    scheduler: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Result:
    """Buy with TWAP on `n` paired days, and fit how peak impact grows with size.

    Args:
        sizes: shares of a day's volume, as 0.02 or "2%", each bought between `start` and `end`.
        participations: shares of all volume, at each of which the middle size is bought.
        start, end: times of day; by default one hour, from half an hour after the open.
        changes: the market's settings to change, by name.
        out: a folder for `report.html` and `result.json`.
    """
    days, market = check_days(n, 0, seed), load_market(model, changes)
    window = Window.between(market.settings, start, end)

    def run() -> dict[str, Any]:
        return study_impact(
            market,
            window,
            days,
            seed=seed,
            sizes=sizes,
            participations=participations,
            scheduler=scheduler,
        )

    return delivered(run, impact_page, impact_summary, out, overwrite)
