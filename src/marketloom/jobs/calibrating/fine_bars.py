"""Bars of under a minute are fitted to as longer ones, and checked as they are.

From second to second a price mostly bounces between the quotes. A fit to that can match each bar's
volatility with a market that goes nowhere all day, and scores sixty times as many points.
"""

from dataclasses import replace

import numpy as np

from marketloom.core.days import FIRST_UNSEEN_DAY, TradingDays, built_like
from marketloom.core.paths import Paths
from marketloom.market import Market

REPORT_DAYS = 240

_FEWEST_REPORT_DAYS = 48
_ENOUGH_BARS = 300


def merged(days: TradingDays) -> TradingDays:
    """The days on bars of up to a minute, as long as that leaves enough of them."""
    each = _bars_to_merge(days)
    if each == 1:
        return days
    session, seconds = days.session, each * days.bar_seconds
    ends = np.arange(each - 1, len(session.times), each)
    coarse = session.points(ends)
    for name in {"volume", "trades"} & set(session.channels):
        totals = session.channel(name).cumsum(axis=1)[:, ends]
        coarse.channel(name)[:] = np.diff(totals, prepend=0)
    note = (
        f"fitted to bars merged into {seconds:g} s, and compared on those of {days.bar_seconds:g} s"
    )
    opens = None if days.opens is None else days.opens[:, ends + 1 - each]
    return replace(
        days, session=coarse, bar_seconds=seconds, notes=(*days.notes, note), opens=opens
    )


def on_bars_of(real: TradingDays, market: Market, seed: int) -> tuple[Market, Paths]:
    """The market with the real days' length of bar, and its days for the report."""
    market = market.changed({"exchange.bar_seconds": round(real.bar_seconds)})
    count = max(REPORT_DAYS // _bars_to_merge(real), _FEWEST_REPORT_DAYS)
    return market, built_like(market.sample(count, seed=seed, start=FIRST_UNSEEN_DAY), real.paths)


def _bars_to_merge(days: TradingDays) -> int:
    most = min(60 / days.bar_seconds, np.ptp(days.window) / days.bar_seconds / _ENOUGH_BARS)
    return max(int(most), 1)
