"""The `abides` preset against ABIDES: the time of a day, and its bars against ABIDES's own.

python -m benchmarks.abides [ABIDES_BARS.csv]
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import stats

from marketloom.market import PRESETS, Day, Market

ABIDES_CPU_SECONDS = 17.0  # The same configuration on the same kind of machine, logs off.
DAYS = 300


def time_days(preset):
    day, counts = Day(Market(preset)), []
    day.open(0, seed=0).advance()
    start = time.process_time()
    for number in range(DAYS):
        day.open(number, seed=1).advance()
        day.bars()
        counts.append(day.world.book.tally[["orders", "cancels", "trades"]][0].tolist())
    return (time.process_time() - start) / DAYS, *np.mean(counts, axis=0)


def fidelity(reference_file):
    """The KS distance of pooled one-minute mid returns, and volume and trades over ABIDES's."""
    reference = pd.read_csv(reference_file).pivot(index="seed", columns="minute")
    days = Market("abides").sample(200, seed=0)
    mids = reference["mid"].ffill(axis=1).to_numpy() / 100, days.channel("mid")
    returns = [np.diff(np.log(mid[:, 29:])).ravel() for mid in mids]
    ratios = {
        n: days.channel(n).mean() / reference[n].mean(axis=None) for n in ("volume", "trades")
    }
    return {"ks": stats.ks_2samp(*returns).statistic} | ratios


if __name__ == "__main__":
    for name in PRESETS:
        seconds, orders, cancels, trades = time_days(name)
        print(
            f"{name:7}{seconds * 1e3:6.2f} ms a day: {orders:,.0f} orders, {cancels:,.0f} cancels, "
            f"{trades:,.0f} trades; {(orders + cancels) / seconds / 1e6:.1f} million a second"
            + f"; {ABIDES_CPU_SECONDS / seconds:,.0f} times ABIDES"
            * (name == "abides")
        )
    for file in sys.argv[1:]:
        print(", ".join(f"{name} {value:.3f}" for name, value in fidelity(file).items()))
