"""Calibrate to real minute bars with the command line, and compare with days that it never saw.

    python -m benchmarks.calibration AAPL --market paper

Needs ../shared/data/minute/dow_2018.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import marketloom
from marketloom.core.days import built_like, returns, volumes
from marketloom.data import trading_days

DOW = Path(__file__).parents[2] / "shared/data/minute/dow_2018"
MEASURES = {
    "volatility, all days pooled": lambda days: returns(days).std(),
    "volatility, median day": lambda days: np.median(returns(days).std(axis=1)),
    "volume, mean day": lambda days: volumes(days).mean(),
    "volume, median day": lambda days: np.median(volumes(days).mean(axis=1)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("symbol")
    options, passed_on = parser.parse_known_args()
    fit, check = (DOW / part / f"{options.symbol}.csv" for part in ("fit", "check"))
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "marketloom", "calibrate", fit, "--out", folder]
        began = time.perf_counter()
        subprocess.run([*command, *passed_on], check=True)
        seconds = time.perf_counter() - began
        market = marketloom.load(folder)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"\n{seconds:.1f} s and {peak:.0f} MB. Against the check days:")
    real = trading_days(check).paths
    simulated = built_like(market.sample(200, seed=1), real)
    for name, measure in MEASURES.items():
        print(f"  {name:28} {measure(simulated) / measure(real) - 1:+.0%}")


if __name__ == "__main__":
    main()
