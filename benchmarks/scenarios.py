"""How well default fits learn: `python -m benchmarks.scenarios PART [--data FILE]`.

known     geometric Brownian motion and rough Bergomi, with the paper's parameters
losses    the paper's comparison of three losses on rough Bergomi, at equal CPU time
series    a file of price series, with the last fifth held out
forecast  its first series, 15 steps ahead from 32 points, on the same held-out part
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import kurtosis

import marketloom
from marketloom.baselines.bergomi import variance_ratio
from marketloom.core.paths import Paths
from marketloom.data import Reading, align, read
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import STEPS, SdeLearner, fit_sde
from marketloom.neural.threads import one_thread
from marketloom.realism import compare_forecasts
from marketloom.realism.statistics.marginals import batch_ks
from marketloom.scenarios import ecb_rates, split

POINTS, STEP, TIMES = 64, 1 / 32, [6, 19, 32, 44, 57]
TRAINING_PATHS, JUDGED_PATHS = 16_384, 65_536
LAWS = {"gbm": 0.0, "rbergomi": 1.5}  # eta: with none, rough Bergomi is gBm


def reference(law, count, seed, xi=0.04, hurst=0.2, rho=-0.7):
    normals = np.random.default_rng(seed).standard_normal((3, POINTS - 1, count))
    variance = xi * STEP * variance_ratio(*normals, LAWS[law] * STEP**hurst, hurst, rho)
    returns = np.sqrt(variance) * normals[0] - variance / 2
    prices = np.exp(np.pad(returns.cumsum(axis=0), ((1, 0), (0, 0))))
    return Paths(prices.T[..., None], np.arange(POINTS), ["price"])


def ks(real, generated):
    """The paper's statistic at its five times, for (path, point) prices."""
    return batch_ks(*(x[:, TIMES] / x[:, :1] for x in (real, generated)), 0, repeats=5000)


def facts(prices):
    steps = np.diff(prices / prices[:, :1])
    now, later = steps[:, :-1].ravel(), steps[:, 1:].ravel() ** 2
    return {
        "kurtosis": kurtosis(steps.ravel(), fisher=False),
        "leverage": np.corrcoef(now, later)[0, 1],
        "clustering": np.corrcoef(now**2, later)[0, 1],
    }


def judged(law, paths):
    prices = paths.values[..., 0]
    return {"KS": ks(reference(law, JUDGED_PATHS, 999).values[..., 0], prices)} | facts(prices)


def timed_fit(options, name, data, seed, **settings):
    out = options.keep and options.keep / f"{name}-{seed}"
    wall, cpu = time.perf_counter(), time.process_time()
    model = marketloom.fit(data, out, seed=seed, overwrite=True, **settings).model
    return model, {"wall s": time.perf_counter() - wall, "CPU s": time.process_time() - cpu}


def show(name, rows):
    """Print each seed's figures, then their medians."""

    def line(label, row):
        print(f"{label}: " + ", ".join(f"{k} {np.round(v, 4)}" for k, v in row.items()), flush=True)

    seen = []
    for seed, row in enumerate(rows):
        line(f"{name}, seed {seed}", row)
        seen.append(row)
    if len(seen) > 1:
        line(f"{name}, median", {k: np.median([row[k] for row in seen], axis=0) for k in seen[0]})


def known(options):
    def run(law, seed):
        model, took = timed_fit(options, law, reference(law, TRAINING_PATHS, seed), seed)
        return judged(law, model.sample(JUDGED_PATHS, seed=seed)) | took

    for law in LAWS:
        show(f"true {law}", [judged(law, reference(law, JUDGED_PATHS, 998))])
        show(law, (run(law, seed) for seed in range(options.seeds)))


def step_costs(names):
    """The median CPU time of a step under each loss, taken in turn, under the same load."""
    parts, random = split(reference("rbergomi", 2048, 0), POINTS), np.random.default_rng(0)
    learners = {name: SdeLearner(*parts, Architecture(), name) for name in names}
    times = {name: [] for name in names}
    with one_thread():
        for name in names * 5:
            for _ in range(8):
                start = time.process_time()
                learners[name].step(random)
                times[name].append(time.process_time() - start)
    return {name: np.median(each) for name, each in times.items()}


def losses(options):
    def fitted(loss, steps, seed):
        parts = split(reference("rbergomi", TRAINING_PATHS, seed), POINTS)
        start = time.process_time()
        model, record = fit_sde(*parts, Architecture(), loss=loss, steps=steps, seed=seed)
        return model, {
            "steps allowed": steps,
            "taken": record.step,
            "kept": record.kept_step,
            "CPU s": time.process_time() - start,
        }

    def run(loss, steps, seed):
        model, took = fitted(loss, steps, seed)
        return judged("rbergomi", model.sample(JUDGED_PATHS, seed=seed)) | took

    cost = step_costs(("kernel", "truncated", "gan"))
    for loss in cost:
        steps = round(STEPS * cost["kernel"] / cost[loss])
        show(loss, (run(loss, steps, seed) for seed in range(options.seeds)))
    show("untrained", [run("kernel", 1, 0)])


def parts_of(options, reading=None):
    """The series to fit, and the whole of them aligned, with the first held-out point."""
    found = read(options.data, reading)
    whole = align(found)
    cut = int(0.8 * len(whole.times))
    return [one.take(one.times < whole.stamps()[0, cut]) for one in found], whole, cut


def series(options):
    early, whole, cut = parts_of(options)
    training, held = (
        sliding_window_view(part, POINTS, axis=0) for part in np.split(whole.values[0], [cut])
    )

    def measure(windows):
        row = {}
        for name, own, later in zip(
            whole.channels, windows.swapaxes(0, 1), held.swapaxes(0, 1), strict=True
        ):
            row |= {f"{name} KS": ks(later, own), f"{name} kurtosis": facts(own)["kurtosis"]}
        returns = np.diff(np.log(windows)).swapaxes(0, 1).reshape(len(whole.channels), -1)
        return row | {"correlation": np.corrcoef(returns[0], returns[-1])[0, 1]}

    def run(seed):
        model, took = timed_fit(options, "series", early, seed)
        return measure(model.sample(JUDGED_PATHS, seed=seed).values.swapaxes(1, 2)) | took

    show("training windows", [measure(training)])
    show("model", map(run, range(options.seeds)))


def forecast(options, history=32, length=16, draws=256):
    early, whole, cut = parts_of(options, Reading(symbol=read(options.data)[0].name))
    origins = range(cut + history, len(whole.times) - length, 7)
    outcomes = Paths.concatenate([whole.points(slice(i, i + length)) for i in origins])

    def scored(drawn, prefix=""):
        found = compare_forecasts(outcomes, drawn)["models"]["simulated"]
        return {
            f"{prefix}CRPS bp": 100 * found["crps"][0],
            f"{prefix}90% band": found["coverage_90"],
        }

    def run(name, seed, **settings):
        model, took = timed_fit(options, name, early, seed, length=length, **settings)
        # GARCH may use 1,000 points of the past; the SDE takes its history, or else its length.
        given = (model.given(whole.points(slice(i - 999, i + 1))) for i in origins)
        drawn = [each.sample(draws, seed=case).values for case, each in enumerate(given)]
        blind = {} if model.history else scored(model.sample(16 * draws, seed=0), "not given: ")
        return scored(np.stack(drawn)) | blind | took

    show("GARCH", [run("garch", 0, model="garch")])
    show("conditional", (run("conditional", s, history=history) for s in range(options.seeds)))
    show("plain", (run("plain", s) for s in range(options.seeds)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known, losses, series, forecast)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", default=ecb_rates(), help="price series")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder for the fitted models")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
