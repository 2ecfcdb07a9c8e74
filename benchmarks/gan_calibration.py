"""The MAS-GAN paper's experiments on calibration. DATA and --out are as in `benchmarks.gan`.

    python -m benchmarks.gan_calibration recovery DATA     # figure 5a, with every objective
    python -m benchmarks.gan_calibration historical DATA   # figures 5b to 8
    python -m benchmarks.gan_calibration objectives DATA   # four parameters, random truths

On a grid every objective scores the very same simulated days, twenty a cell.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.gan import days_in, default_fit, draw_facts, facts_of, panels, run, save, trained
from benchmarks.recovery import GRID, PAPER, TRUE_CELL, continuous, observed
from marketloom.calibration import OBJECTIVES, make_objective
from marketloom.core.days import built_like
from marketloom.jobs.demo import simulated_days
from marketloom.realism import on_one_scale, on_ticks
from marketloom.realism.statistics.curves import ks_distance

SHOWN_CELLS = ((200, 90), (1000, 100), (2000, 50))
CELLS = list(product(*GRID.values()))
SEED_OF_TRAINING, SEEDS_OF_CELLS = 10**6, 2 * 10**6


def cell_days(market, cell, real, seed, count=20):
    changed = market.changed(dict(zip(GRID, cell, strict=True)))
    return built_like(changed.sample(count, seed=SEEDS_OF_CELLS + seed), real)


def objectives_for(real, gans):
    made = {name: make_objective(name, real) for name in ("signature", "moments")}
    for name, (title, gan) in product(("discriminator", "features"), gans.items()):
        made[f"{name}, {title}"] = make_objective(name, real, gan)
    return made


def grid_scores(market, real, made, seed):
    """For each objective, the score of each of `CELLS`."""
    simulated = [cell_days(market, cell, real, seed) for cell in CELLS]
    return {name: np.array([o.scores(d).mean() for d in simulated]) for name, o in made.items()}


def draw_map(axes, name, scores):
    """Lighter is better. A discriminator's cells show its mean score, the others' their rank."""
    noise, value = GRID.values()
    ranks = 1 + scores.argsort().argsort()
    axes.imshow(-ranks.reshape(len(noise), -1), origin="lower", aspect="auto")
    for (row, column), rank, score in zip(np.ndindex(5, 5), ranks, scores, strict=True):
        text = f"{1 - score:.2f}" if name.startswith("discriminator") else rank
        axes.text(column, row, text, ha="center", va="center", size=8, c="wk"[int(rank < 12)])
    axes.set_xticks(range(len(value)), value)
    axes.set_yticks(range(len(noise)), noise)
    axes.set(xlabel="value agents", ylabel="noise agents", title=name)


def recovery(options):
    """As in the paper, one GAN is trained on the true cell. The other knows only real stocks."""
    own = trained(options, "true cell", simulated_days(TRUE_CELL, 640, SEED_OF_TRAINING))[0]
    gans, runs = {"own GAN": own, "stocks' GAN": default_fit(options)}, []
    for seed in range(options.first, options.first + options.runs):
        real = observed(TRUE_CELL, options, seed)
        runs.append(grid_scores(PAPER, real, objectives_for(real, gans), seed))
    figure, places = panels(2, 3)
    truth = CELLS.index(tuple(TRUE_CELL.values()))
    for axes, name in zip(places.T.flat, runs[0], strict=True):
        scores = np.array([each[name] for each in runs])
        ranks = 1 + (scores < scores[:, [truth]]).sum(axis=1)
        print(
            f"{name:28} the true cell is first in {(ranks == 1).sum()} of {len(ranks)}, median "
            f"rank {np.median(ranks):g}; best on average {CELLS[scores.mean(axis=0).argmin()]}"
        )
        draw_map(axes, name, scores.mean(axis=0))
    save(figure, options, "recovery")


def historical(options):
    """Order size and volatility start from direct estimates, as they do in `calibrate`."""
    days = days_in(options.data / "fit")
    real = on_one_scale({"real": on_ticks(days.paths, days.tick)})["real"]
    market, _ = PAPER.starting_point(replace(days, session=real))
    made = objectives_for(real, {"stocks' GAN": default_fit(options)})
    scores, facts, shown = grid_scores(market, real, made, 0), facts_of(real), {}
    figure, (top, bottom) = panels(2, 4)
    for axes, (name, each) in zip(top, scores.items(), strict=True):
        print(
            f"{name:28} best cell {CELLS[each.argmin()]}, from {each.min():.3f} to {each.max():.3f}"
        )
        draw_map(axes, name, each)
    for cell in SHOWN_CELLS:
        simulated = cell_days(market, cell, real, 1, count=100)
        own = shown[f"{cell[0]} noise, {cell[1]} value"] = facts_of(simulated)
        score = 1 - made["discriminator, stocks' GAN"].scores(simulated).mean()
        distances = {key: round(ks_distance(facts[key], own[key]), 3) for key in facts}
        print(f"{cell}: mean discriminator score {score:.3f}, KS distances {distances}")
    draw_facts(bottom[:3], facts, shown)
    bottom[3].set_visible(False)
    save(figure, options, "historical")


def objectives(options):
    """Searches part ways, so they share the real days, the seeds and the budget, but not days."""
    options.objectives, options.gan = list(OBJECTIVES), default_fit(options)
    continuous(options)


if __name__ == "__main__":
    run(__doc__, [recovery, historical, objectives], runs=12, first=0, days=64, budget=1000)
