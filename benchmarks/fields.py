"""How well the Neural SPDE learns: `python -m benchmarks.fields [PART]... [--book FILE]`.

books  one default fit for each kernel on the first 70% of `--book`, judged on the rest
heat   a stochastic heat equation, against its exact variance and correlations
smile  the implied-volatility curves of `examples/volatility_curve.py`, against a long true run
"""

import argparse
import resource
import time

import numpy as np
from scipy.signal import lfilter
from scipy.stats import ks_2samp

import marketloom
from examples.volatility_curve import history, smiles
from marketloom.baselines import autoregression_draws
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.data import read_field
from marketloom.neural.spde import Windows
from marketloom.realism.fields.measures import across_positions, memory
from marketloom.realism.paths.forecasts import crps_of

# du = (DIFFUSION u_xx - DAMPING u) dt + dW on a circle of length 1, seen every STEP. The noise is
# white in time, and in space up to the grid's highest frequency.
DIFFUSION, DAMPING, STEP, POSITIONS = 0.05, 1.0, 0.02, 32
RATES = DAMPING + DIFFUSION * (2 * np.pi * np.fft.fftfreq(POSITIONS, 1 / POSITIONS)) ** 2
LAGS, SHIFTS = (1, 4, 16), (1, 2, 4)


def heat_equation(times, seed):
    """An exact sample: each Fourier mode is an Ornstein-Uhlenbeck process."""
    noise = np.fft.fft(np.random.default_rng(seed).standard_normal((times + 500, POSITIONS)))
    kept = np.exp(-RATES * STEP)
    gains = np.sqrt((1 - kept**2) / (2 * RATES) * POSITIONS)
    modes = [lfilter([g], [1, -a], x) for g, a, x in zip(gains, kept, noise.T, strict=True)]
    values = np.fft.ifft(np.transpose(modes)).real[500:]
    grid = Grid.at(np.arange(POSITIONS) / POSITIONS, "u")
    return Paths(values[None], STEP * np.arange(times), grid.channels)


def heat_truth():
    """What `moments` should find."""
    power = 1 / (2 * RATES)
    in_time = [power @ np.exp(-RATES * STEP * lag) / power.sum() for lag in LAGS]
    in_space = np.fft.ifft(power).real / power.mean()
    return np.array([power.sum(), *in_time, *in_space[list(SHIFTS)]])


def moments(values):
    """The variance, and the correlations at `LAGS` in time and `SHIFTS` in space."""
    across = across_positions(values)
    in_space = [across.diagonal(shift).mean() for shift in SHIFTS]
    in_time = memory(values)[np.subtract(LAGS, 1)]
    return np.array([values.var(axis=(0, 1)).mean(), *in_time, *in_space])


def timed_fit(data, **options):
    wall, cpu = time.perf_counter(), time.process_time()
    result = marketloom.fit(data, model="spde", **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"  fit: {wall:.0f} s, {cpu:.0f} s of CPU, peak {peak:.2f} GB", flush=True)
    return result


def show(learned, truth):
    names = ["variance", *(f"time, {n}" for n in LAGS), *(f"space, {n}" for n in SHIFTS)]
    for name, ours, true in zip(names, learned, truth, strict=True):
        print(f"  {name:10} true {true:.4g}, learned {ours:.4g} ({ours / true - 1:+.1%})")


def heat():
    print("heat equation, 20,000 times")
    model = timed_fit(heat_equation(20_000, seed=0)).model
    show(moments(model.sample(4096, seed=1).values), heat_truth())


def smile():
    print("implied volatility, 5,000 days")
    result = timed_fit(history())
    truth = moments(smiles(200_000, seed=1)[None])
    show(moments(result.model.sample(4096, seed=1).values), truth)
    print(result)


def books(file):
    wall, cpu = time.perf_counter(), time.process_time()
    field = read_field(file)
    print(f"reading: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")
    training, judged = Windows.of(field, 32).split(0.7)
    real = judged.paths(4096).values

    def whole_ks(values):
        return ks_2samp(values, real, axis=0, method="asymp").statistic.mean()

    print(f"training windows: KS of whole samples {whole_ks(training.paths(4096).values):.4f}")
    outcomes = judged.paths(512).values
    pairs = (np.log1p(training.rows[training.steps + shift]) for shift in (0, 1))
    logs = autoregression_draws(*pairs, np.log1p(outcomes[:, 0]), (32, 32), seed=0)
    ordered = np.sort(np.moveaxis(np.expm1(logs[:, :, 1:]), 1, -1))
    print(f"autoregression of log sizes: CRPS {crps_of(ordered, outcomes[:, 1:]).mean():.2f}")
    runs = {kernel: {"kernel": kernel} for kernel in ("id", "sqr", "cexp")}
    for title, options in (runs | {"the linear start": {"steps": 1}}).items():
        print(title)
        result = timed_fit(file, **options)
        ks, crps = result["field"]["ks"], result["field"]["crps"]
        print(f"  mean KS {ks['mean']:.4f}, training windows {ks['yardstick']:.4f}")
        print(f"  KS of whole samples {whole_ks(result.model.sample(4096, seed=0).values):.4f}")
        for name, row in crps.items():
            ratio = crps["simulated"]["crps"] / row["crps"]
            print(f"  CRPS of {name}: {row['crps']:.2f} ±{row['margin']:.2f} ({ratio - 1:+.1%})")
        print(f"  verdict: {result['field']['verdict']}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["books", "heat", "smile"])
    parser.add_argument("--book", help="LOBSTER's GOOG sample of 21 June 2012, at 10 levels")
    arguments = parser.parse_args()
    if "books" in arguments.parts and not arguments.book:
        parser.error("the part `books` needs --book")
    for part in arguments.parts:
        {"books": lambda: books(arguments.book), "heat": heat, "smile": smile}[part]()
