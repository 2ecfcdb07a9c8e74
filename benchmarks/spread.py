"""How well minute bars reveal the spread, on LOBSTER days whose true spread is known.

    python -m benchmarks.spread LOBSTER.zip...

A day's trades are made into bars, with and without opens, and `equity` is matched to those alone.
The effective spread is twice the mean distance of a trade from the mid just before it.
"""

import sys
import zipfile

import numpy as np
import pandas as pd

from marketloom import Market
from marketloom.calibration import BUDGET
from marketloom.calibration.matching import match_facts
from marketloom.core.cluster import Workers
from marketloom.data import trading_days

EXECUTIONS, UNITS_IN_A_CENT = (4, 5), 100


def read(file):
    with zipfile.ZipFile(file) as archive:
        messages, book = (
            pd.read_csv(archive.open(next(n for n in archive.namelist() if part in n)), header=None)
            for part in ("message", "orderbook")
        )
    messages.columns = ["seconds", "kind", "order", "size", "price", "side"]
    mid = (book[0] + book[2]) / 2
    quoted = np.average((book[0] - book[2])[:-1], weights=np.diff(messages.seconds))
    trades = messages.assign(mid=mid.shift())[messages.kind.isin(EXECUTIONS)]
    return trades, quoted / UNITS_IN_A_CENT


def bars_of(trades):
    times = pd.Timestamp("2012-06-21") + pd.to_timedelta(trades.seconds.rename("time"), unit="s")
    minutes = trades.set_index(times).resample("1min", label="right")
    bars = (minutes.price.ohlc() / UNITS_IN_A_CENT / 100).assign(volume=minutes["size"].sum())
    return bars.dropna().reset_index()


def matched_cents(bars):
    days = trading_days(bars)
    start = Market("equity").starting_point(days)[0]
    market = match_facts(start, days, seed=0, pool=Workers(), budget=BUDGET)
    return 100 * market.sample(100).channel("spread").mean()


if __name__ == "__main__":
    for file in sys.argv[1:]:
        trades, quoted = read(file)
        effective, bars = 2 * (trades.price - trades.mid).abs().mean(), bars_of(trades)
        print(
            f"{file}: quoted {quoted:.1f} cents, effective {effective / UNITS_IN_A_CENT:.1f}; "
            f"with opens {matched_cents(bars):.1f}, "
            f"without {matched_cents(bars[['time', 'close', 'volume']]):.1f}"
        )
