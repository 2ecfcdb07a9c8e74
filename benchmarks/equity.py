"""Calibrate `equity` to stocks with default settings, and compare with other dates.

    python -m benchmarks.equity DOW_FOLDER OUT [SYMBOL...]

DOW_FOLDER has the folders `fit` and `check`, each with SYMBOL.csv. OUT gets a model folder for
each symbol, which is reused if it is there, and `days/SYMBOL.csv` for an outside judge.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import marketloom
from marketloom.core.days import built_like
from marketloom.data import trading_days
from marketloom.realism import day_facts

SYMBOLS = ("AAPL", "MSFT", "JPM", "XOM", "KO", "BA", "INTC", "GE")
DAYS = 250


def calibrated(data, model):
    if not model.exists():
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-m", "marketloom", "calibrate", data, "--out", model]
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{model.name}: {time.perf_counter() - start:.0f} s, "
            f"{after.ru_utime - before.ru_utime:.0f} CPU-s, {after.ru_maxrss / 1e6:.2f} GB"
        )
    return marketloom.load(model)


def main(dow, out, symbols):
    for symbol in symbols:
        market = calibrated(dow / "fit" / f"{symbol}.csv", out / symbol)
        marketloom.simulate(market, 44, out / "days" / f"{symbol}.csv", overwrite=True)
        check = trading_days(dow / "check" / f"{symbol}.csv").paths
        real, simulated = day_facts(check), day_facts(built_like(market.sample(DAYS), check))
        gaps = {f: simulated[f].mean() / real[f].mean() - 1 for f in ("volatility", "volume")}
        print(symbol, *(f"{fact} {gap:+.0%}" for fact, gap in gaps.items()), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or SYMBOLS)
