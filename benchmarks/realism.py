"""How often the verdict faults a right market and a wrong one, and what the facts cost."""

import time

import numpy as np

from marketloom.market import Market
from marketloom.realism import compare_days, day_facts

SIMULATED_DAYS = 128
RUNS = {"right": 50, "wrong": 10}
WRONG = {"noise.count": 1300}


def main() -> None:
    right = Market("abides")
    banks = {
        name: market.sample(600, seed=seed).select(["close", "volume"]).points(slice(29, 388))
        for seed, (name, market) in enumerate(
            {"right": right, "wrong": right.changed(WRONG)}.items()
        )
    }
    random = np.random.default_rng(0)
    for real_days in (5, 22):
        for name, runs in RUNS.items():
            faulted = 0
            for run in range(runs):
                rows = random.permutation(600)
                real = banks["right"][np.sort(rows[:real_days])]
                simulated = banks[name][np.sort(rows[-SIMULATED_DAYS:])]
                faulted += bool(compare_days(real, simulated, seed=run)["verdict"]["wrong"])
            print(f"{real_days:2} real days, {name} market: faulted in {faulted} of {runs} runs")
    days = banks["right"][np.arange(30_000) % 600]
    start = time.process_time()
    day_facts(days)
    print(
        f"day_facts: {(time.process_time() - start) / len(days) * 1e6:.0f} CPU microseconds a day"
    )


if __name__ == "__main__":
    main()
