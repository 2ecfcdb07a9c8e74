"""Each public function on a small and a large input.

A case is a line of Python, in which `N` is the size. Its arguments are made before the clock starts
if they are among `_INPUTS`; everything that marketloom imports is timed.

    python -m benchmarks.everything.functions NAME N    # in a folder that has the commands' inputs
"""

import re
import sys
import time

import numpy as np

import marketloom

_KERNEL = "paths of 50 points"
# name: (the call, what N counts, small, large)
FUNCTIONS = {
    "simulate": ("marketloom.simulate('equity', N)", "days", 1, 500),
    "load": ("marketloom.load('sde').sample(N, seed=0)", "paths", 10, 100_000),
    "Market.sample": ("marketloom.Market('paper').sample(N)", "days", 1, 2000),
    "Market.changed": ("[market.changed({'noise.count': n}) for n in range(N)]", "copies", 1, 1000),
    "Market.driven_by": ("market.driven_by(marketloom.load('sde')).sample(N)", "days", 1, 200),
    "Market.tape": ("market.tape().depth(N)", "levels", 1, 100),
    "tape": ("marketloom.tape('equity', N, 'o', format='lobster', overwrite=True)", "days", 1, 20),
    "Paths.to_frame": ("paths.to_frame()", _KERNEL, 10, 100_000),
    "inspect": ("marketloom.inspect(bars)", "days in a frame", 10, 3000),
    "evaluate": ("marketloom.evaluate(x, y).html", _KERNEL, 100, 20_000),
    "backtest": ("marketloom.backtest('equity', 'vwap', '1%', n=N)", "days", 5, 500),
    "Strategy": ("marketloom.backtest('equity', even, 60_000, n=N)", "days", 5, 200),
    "impact": ("marketloom.impact('equity', n=N)", "days", 5, 100),
    "calibrate": ("marketloom.calibrate(bars, market='paper')", "days in a frame", 10, 1000),
    "fit": ("marketloom.fit(x, steps=100)", _KERNEL, 300, 100_000),
    "demo": ("marketloom.demo()", "", 0, None),
    "gram": ("signature.gram(x, y, signature.RBF(1.0))", _KERNEL, 4, 1000),
    "paired": ("signature.paired(x, y, signature.Linear())", _KERNEL, 4, 100_000),
    "score": ("signature.score(tensor, y, signature.SQR()).backward()", _KERNEL, 4, 500),
    "mmd": ("signature.mmd(x, y, signature.CEXP())", _KERNEL, 4, 500),
    "two_sample_test": ("signature.two_sample_test(x, y, signature.ID())", _KERNEL, 10, 500),
    "Lift": ("signature.Lift.fit(x)(y)", _KERNEL, 4, 100_000),
    "add_time": ("signature.add_time(x)", _KERNEL, 4, 100_000),
    "add_basepoint": ("signature.add_basepoint(x)", _KERNEL, 4, 100_000),
    "add_variation": ("signature.add_variation(x)", _KERNEL, 4, 100_000),
    "lead_lag": ("signature.lead_lag(x)", _KERNEL, 4, 100_000),
}


def _prices(count, seed):
    moves = np.random.default_rng(seed).standard_t(5, (count, 50, 2))
    return np.exp(0.04 * moves.cumsum(axis=1))


def _tensor(count):
    import torch

    return torch.tensor(_prices(count, 0), requires_grad=True)


def _bars(days):
    import pandas as pd

    return pd.read_parquet("days-3000.parquet", columns=["time", "close", "volume"])[: 390 * days]


def _even(_):
    class Even(marketloom.Strategy):
        def on_timer(self, desk):
            slices = max(round((desk.end - desk.time) / desk.interval), 1)
            desk.buy(desk.round_size(desk.remaining / slices))

    return Even


_INPUTS = {
    "x": lambda count: _prices(count, 0),
    "y": lambda count: _prices(count, 1),
    "tensor": _tensor,
    "paths": lambda count: marketloom.Paths(_prices(count, 0), np.arange(50), ["a", "b"]),
    "bars": _bars,
    "market": lambda _: marketloom.Market("equity"),
    "even": _even,
}


def seconds_of_two_calls(name, size):
    call = FUNCTIONS[name][0]
    used = set(re.findall(r"(?<![\w'.])\w+(?!=)", call))
    names = {key: make(size) for key, make in _INPUTS.items() if key in used}
    names |= {"marketloom": marketloom, "N": size}
    code = "from marketloom import signature\n" * ("signature" in used) + call
    for _ in range(2):
        start = time.perf_counter()
        exec(code, names)
        yield time.perf_counter() - start


if __name__ == "__main__":
    print(*seconds_of_two_calls(sys.argv[1], int(sys.argv[2])))
