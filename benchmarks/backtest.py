"""Paired days against plain days, a Python strategy's cost, and a Gymnasium step.

python -m benchmarks.backtest [PAIRED_DAYS] [PRESET...]
"""

import sys
import time

import gymnasium
import numpy as np

import marketloom.gym
from marketloom.execution.strategies.builtin import BUILT_IN

ABIDES_GYM_STEP_SECONDS = 0.09  # CPU time of 60 simulated seconds on the same kind of machine.
EPISODES = 100
PYTHON_STRATEGY, PYTHON_DAYS = "examples/execution_strategy.py:Patient", 50


def seconds(function, *arguments, **settings):
    start = time.perf_counter()
    function(*arguments, **settings)
    return time.perf_counter() - start


def paired_days(preset, days):
    """Each strategy's time for 1% of daily volume, over the time of twice as many plain days."""
    market = marketloom.Market(preset)
    quantity = round(0.01 * market.sample(20).channel("volume").sum(axis=1).mean())
    marketloom.backtest(market, "twap", quantity, n=2)
    plain = seconds(market.sample, 2 * days)
    for strategy in BUILT_IN:
        taken = seconds(marketloom.backtest, market, strategy, quantity, n=days)
        print(f"{preset:7}{strategy:15}{taken:6.2f} s, {taken / plain:.2f} times")
    taken = seconds(marketloom.backtest, market, PYTHON_STRATEGY, quantity, n=PYTHON_DAYS)
    print(f"{preset:7}{'in Python':15}{1e3 * taken / PYTHON_DAYS:6.1f} ms a paired day")


def gym_step(name):
    """CPU seconds of a step of 60 simulated seconds under random actions, and of a reset."""
    env = gymnasium.make(f"marketloom/{name}-v0", market="abides", interval=60)
    actions = iter(np.random.default_rng(0).uniform(-1, 1, (61 * EPISODES, 2)).astype(np.float32))
    env.reset(seed=0)
    env.step(next(actions))
    stepping, resetting, steps = 0.0, 0.0, 0
    for _ in range(EPISODES):
        start = time.process_time()
        env.reset()
        middle, over = time.process_time(), False
        while not over:
            over, steps = env.step(next(actions))[2], steps + 1
        stepping, resetting = stepping + time.process_time() - middle, resetting + middle - start
    return stepping / steps, resetting / EPISODES


if __name__ == "__main__":
    count, *presets = sys.argv[1:] or ["1000"]
    for preset in presets or ("abides", "equity"):
        paired_days(preset, int(count))
    for name in ("Execution", "MarketMaking"):
        step, reset = gym_step(name)
        print(
            f"{name}: a step {step * 1e6:.0f} us, {ABIDES_GYM_STEP_SECONDS / step:,.0f} times "
            f"ABIDES-Gym; a reset {reset * 1e3:.2f} ms"
        )
