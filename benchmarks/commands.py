"""Every command as a user runs it: wall time and peak memory, small and large, cold and warm.

    python -m benchmarks.commands [WORD...]

Words pick the cases whose names hold one. A cold run starts with no compiled code. The inputs are
simulated here, so it needs no data.
"""

import os
import subprocess
import sys
import tempfile
import time

MARKET = "--set exchange.price=57.3 --set fundamental.volatility_bp=170"
INPUTS = [
    f"simulate equity -n 30 {MARKET} --out bars.csv",
    f"simulate paper -n 3000 {MARKET} --out many.parquet",
    f"simulate paper -n 40 {MARKET} --set exchange.bar_seconds=900 --out prices.csv",
    "fit prices.csv --steps 20 --length 32 --out sde",
]
# name: (command, whether it is also run cold)
CASES = {
    "help": ("--help", False),
    "inspect 30 days": ("inspect bars.csv", False),
    "inspect 3,000 days": ("inspect many.parquet", False),
    "simulate 1 day": ("simulate abides -n 1 --out o.parquet", True),
    "simulate 1,000 days": ("simulate abides -n 1000 --out o.parquet", False),
    "simulate 10,000 days": ("simulate abides -n 10000 --out o.parquet", False),
    "simulate 1,000 days as CSV": ("simulate abides -n 1000 --out o.csv", False),
    "simulate 100 days, 11,000 agents": (
        "simulate paper -n 100 --set noise.count=10000 --set value.count=1000 --out o.parquet",
        False,
    ),
    "simulate 100 days, 110,000 agents": (
        "simulate paper -n 100 --set noise.count=100000 --set value.count=10000 --out o.parquet",
        False,
    ),
    "simulate 1,000 paths": ("simulate sde -n 1000 --out o.parquet", False),
    "simulate 100,000 paths": ("simulate sde -n 100000 --out o.parquet", False),
    "tape 5 days": ("tape equity -n 5 --out o", False),
    "evaluate 30 days": ("evaluate equity --against bars.csv --out o", False),
    "evaluate 3,000 days": ("evaluate many.parquet --against bars.csv --out o", False),
    "backtest 200 days": ("backtest equity --quantity 100000", False),
    "impact 20 days": ("impact equity -n 20", False),
    "calibrate 30 days": ("calibrate bars.csv --out o", False),
    "fit garch": ("fit prices.csv --model garch --out o", False),
    "fit sde, 100 steps": ("fit prices.csv --steps 100 --out o", False),
    "demo": ("demo --out o", True),
}


def run(command, folder, cache=None):
    """Wall seconds and peak megabytes."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    words = [sys.executable, "-m", "marketloom", *command.split()]
    words += ["--overwrite"] * ("--out" in words)
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed: {log.read()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


def main(words):
    chosen = {name: CASES[name] for name in CASES if not words or any(w in name for w in words)}
    needed = {word for command, _ in chosen.values() for word in command.split()}
    needed |= {"prices.csv"} if "sde" in needed else set()
    with tempfile.TemporaryDirectory() as folder:
        for command in (command for command in INPUTS if command.split()[-1] in needed):
            run(command, folder)
        for name, (command, cold) in chosen.items():
            seconds, megabytes = run(command, folder)
            line = f"{name:36}{seconds:7.2f} s{megabytes:7.0f} MB"
            if cold:
                line += f"   cold {run(command, folder, tempfile.mkdtemp(dir=folder))[0]:.0f} s"
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
