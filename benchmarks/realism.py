"""How the verdict grades right and wrong models, and what a comparison costs.

python -m benchmarks.realism [grades|speed]
"""

import sys
import time
from collections import Counter
from collections.abc import Callable

import numpy as np

from marketloom import Market, Paths, evaluate
from marketloom.realism import compare_days, compare_paths, day_facts

BANK, SIMULATED_DAYS = 1000, 128
RUNS_IF_RIGHT, RUNS_IF_WRONG = 200, 40
MARKETS = {
    "the same market": {},
    "30% more noise agents": {"noise.count": 1300},
    "orders twice as large": {"orders.size": 200},
}
# Volatility, and the degrees of freedom of Student's law.
WALKS = {
    "the same law": (0.01, 6),
    "volatility 5% higher": (0.0105, 6),
    "volatility 25% higher": (0.0125, 6),
    "normal steps": (0.01, 1000),
}


def days_of(market: Market, count: int, seed: int) -> Paths:
    return market.sample(count, seed=seed).select(["close", "volume"]).points(slice(29, 388))


def walks(count: int, points: int, volatility: float, degrees: int, seed: object) -> Paths:
    steps = np.random.default_rng(seed).standard_t(degrees, (count, points, 1))
    levels = (volatility * np.sqrt(1 - 2 / degrees) * steps).cumsum(axis=1)
    return Paths(100 * np.exp(levels), np.arange(points), ("price",))


def tally(case: str, right: bool, compare: Callable[[int], dict]) -> None:
    runs = RUNS_IF_RIGHT if right else RUNS_IF_WRONG
    grades = Counter(compare(run)["verdict"]["grade"] for run in range(runs))
    counts = ", ".join(f"{grade} {grades[grade]}" for grade in ("pass", "close", "fail"))
    print(f"{case}: {counts}", flush=True)


def grade_days(name: str, real: Paths, model: Paths, held: int, trained: int) -> None:
    def compare(run: int) -> dict:
        rows = np.random.default_rng(run).permutation(BANK)
        later, training = real[np.sort(rows[:held])], real[np.sort(rows[held : held + trained])]
        simulated = model[np.sort(rows[-SIMULATED_DAYS:])]
        return compare_days(later, simulated, training=training if trained else None, seed=run)

    tally(f"{held} real and {trained} training days, {name}", model is real, compare)


def grade_walks(name: str) -> None:
    def compare(run: int) -> dict:
        real = walks(200, 64, *WALKS["the same law"], seed=[run, 0])
        return compare_paths(real, walks(400, 64, *WALKS[name], seed=[run, 1]), seed=run)

    tally(f"200 real paths, {name}", name == "the same law", compare)


def grades() -> None:
    banks = {
        name: days_of(Market("abides").changed(changes), BANK, seed)
        for seed, (name, changes) in enumerate(MARKETS.items())
    }
    for held, trained in ((5, 0), (22, 0), (6, 16)):
        for name, bank in banks.items():
            grade_days(name, banks["the same market"], bank, held, trained)
    for name in WALKS:
        grade_walks(name)


def speed() -> None:
    bank = days_of(Market("abides"), 500, 0)
    law = WALKS["the same law"]
    cases = {
        "warm-up": (bank[:30], bank[30:60]),
        "240 days against 30": (bank[:240], bank[240:270]),
        "10,000 days against 250": (bank[np.arange(10_000) % 250], bank[250:]),
        "1,000 paths of 64 points against 1,000": (walks(1000, 64, *law, s) for s in (0, 1)),
        "100,000 paths of 128 against 10,000": (walks(n, 128, *law, n) for n in (10**5, 10**4)),
    }
    for name, (simulated, real) in cases.items():
        start = time.perf_counter()
        result = evaluate(simulated, real)
        compared = time.perf_counter()
        size = len(result.html)
        print(
            f"{name}: {compared - start:.2f} s, and {time.perf_counter() - compared:.3f} s "
            f"for a page of {size / 1e3:.0f} kB"
        )
    days = bank[np.arange(30_000) % len(bank)]
    start = time.process_time()
    day_facts(days)
    print(f"day_facts: {(time.process_time() - start) / len(days) * 1e6:.0f} CPU us a day")


if __name__ == "__main__":
    for part in (grades, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
