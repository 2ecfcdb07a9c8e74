"""Recover known parameters of the `paper` market from prices and volumes of simulated days.

    python -m benchmarks.recovery --objectives signature moments   # four parameters, random truths
    python -m benchmarks.recovery --grid                           # the paper's 5 x 5 grid

Days are split as `calibrate` splits them, and every objective simulates the same number.
"""

import argparse
import time

import numpy as np

from marketloom import calibration
from marketloom.calibration import Parameter, Space, Trials
from marketloom.jobs.demo import RANGES, hidden_parameters, simulated_days
from marketloom.market import Market

GRID = {"noise.count": [200, 600, 1000, 1500, 2000], "value.count": [50, 75, 100, 125, 150]}
TRUE_CELL = {"noise.count": 1000, "value.count": 100}
PAPER = Market("paper")


def build(**values):
    return PAPER.changed(values)


def observed(truth, options, seed):
    """The days that are fitted to, in the paper's window."""
    days = simulated_days(truth, options.days, seed).paths
    return days[~calibration.hold_back(days, 0.25)]


def calibrated(name, spans, real, options, seed, **search):
    space = Space([Parameter.of(*item) for item in spans.items()])
    gan = options.gan if calibration.objective_class(name).needs_gan else None
    trials = Trials(build, space, real, calibration.make_objective(name, real, gan), seed=seed)
    return trials, calibration.estimate(trials, **search)


def continuous(options):
    """Truths are log-uniform over the middle 60% of each range; searches start in the middle."""
    rows = {name: [] for name in options.objectives}
    for seed in range(options.first, options.first + (options.runs or 40)):
        truth = hidden_parameters(seed)
        real = observed(truth, options, seed)
        for name in options.objectives:
            began = time.process_time()
            trials, found = calibrated(name, RANGES, real, options, seed, budget=options.budget)
            seconds = time.process_time() - began
            fresh = trials.paths(found.point, 240)
            said = calibration.findings(found, real, fresh, trials.random)
            errors = [found.values[key] / truth[key] - 1 for key in truth]
            covered = [low <= truth[key] <= high for key, (low, high) in found.intervals.items()]
            loose = [key in said["not_pinned_down"] for key in truth]
            rows[name].append((np.abs(errors), covered, loose, said["fits"], seconds))
            print(seed, name, np.round(errors, 3), np.array(covered, int), said, flush=True)
    for name, results in rows.items():
        errors, covered, loose, fits, seconds = map(np.array, zip(*results, strict=True))
        print(
            f"\n{name}: {np.median(seconds):.1f} CPU-seconds a calibration, intervals cover "
            f"{covered.mean():.0%}, wrongly says nothing fits in {(~fits).sum()} of {len(fits)}"
        )
        for column, key in enumerate(RANGES):
            print(
                f"  {key:28} median error {np.median(errors[:, column]):6.1%}   covered "
                f"{covered[:, column].mean():4.0%}   not pinned down {loose[:, column].mean():4.0%}"
            )


def on_grid(options):
    """Twenty simulated days a cell, as in the paper."""
    seeds = range(options.first, options.first + (options.runs or 20))
    first = dict.fromkeys(options.objectives, 0)
    for seed in seeds:
        real = observed(TRUE_CELL, options, seed)
        for name in options.objectives:
            _, found = calibrated(name, GRID, real, options, seed, search="grid", budget=25 * 20)
            first[name] += found.values == TRUE_CELL
    for name, count in first.items():
        print(f"{name}: the true cell is first in {count} of {len(seeds)} seeds")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--objectives", nargs="+", default=["signature"])
    parser.add_argument("--gan", help="a fitted GAN's folder, for the objectives that need one")
    parser.add_argument("--grid", action="store_true")
    parser.add_argument("--runs", type=int, help="40 truths or 20 grids by default")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--days", type=int, default=64)
    parser.add_argument("--budget", type=int, default=calibration.BUDGET)
    options = parser.parse_args()
    (on_grid if options.grid else continuous)(options)


if __name__ == "__main__":
    main()
