"""The MAS-GAN paper's experiments on training. DATA holds `fit/` and `check/` folders of bars.

    python -m benchmarks.gan realism DATA       # a default fit, against the check days
    python -m benchmarks.gan progression DATA   # figures 2 and 3
    python -m benchmarks.gan ablation DATA      # figures 4a and 4b
    python -m benchmarks.gan latent DATA        # figure 4c

Plots and models go to --out, and a model that is already there is used again.
"""

import argparse
import json
import time
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import marketloom
from marketloom.core.days import returns
from marketloom.core.folder import write_model
from marketloom.data import trading_days
from marketloom.jobs.fitting.gan import split
from marketloom.jobs.fitting.gan_conditions import (
    Conditions,
    return_distance,
    score_test,
    scores_of,
)
from marketloom.neural.gan import Architecture
from marketloom.neural.gan.fitting import fit_gan
from marketloom.realism import day_facts

ABLATIONS = {
    "feed-forward, returns": {"latent": 10, "volume": False, "layers": "dense"},
    "convolutions, returns": {"latent": 10, "volume": False, "layers": "convolution"},
    "attention, returns": {"latent": 10, "volume": False},
    "attention, returns and volume": {"latent": 10},
    "latent 200, no noise for each bar": {"bar_noise": False},
}
FACTS = {
    "one": ("1-minute return (bp)", np.linspace(-40, 40, 33)),
    "ten": ("10-minute return (bp)", np.linspace(-100, 100, 33)),
    "correlation": ("volume-volatility correlation", np.linspace(-0.3, 0.7, 33)),
}
SIDES = ("real", "generated", "noise")


@cache
def days_in(folder):
    return trading_days(folder)


def default_fit(options):
    """The folder of `fit --model gan` on the fit days."""
    folder = options.out / "default"
    if not folder.exists():
        began = time.process_time()
        marketloom.fit(options.data / "fit", folder, model="gan")
        print(f"the fit and its report took {time.process_time() - began:.0f} CPU-seconds")
    return folder


def facts_of(days):
    """The samples that the paper's figures 2 and 6 to 8 show."""
    slow = days.points(slice(None, None, 10))
    facts = {"one": 1e4 * returns(days).ravel(), "ten": 1e4 * returns(slow).ravel()}
    if "volume" in days.channels:
        facts["correlation"] = day_facts(days)["volume_volatility"]
    return facts


def trained(options, name, days, **architecture):
    """The folder, checks and snapshots of a run of --steps that does not stop early."""
    folder = options.out / f"{name.replace(',', '').replace(' ', '-')}-{options.steps}"
    if not (folder / "checks.json").exists():
        (training, held), snapshots = split(days), []
        conditions = Conditions(training)

        def judge(gan):
            generated = gan.sample(160, seed=0)
            scores = scores_of(gan, conditions.real, generated)
            snapshots.append(scores | facts_of(generated))
            unseen = score_test(scores_of(gan, held, generated))
            return conditions(gan) | {"held_back_p": float(unseen["p_value"])}

        shape = Architecture(**architecture)
        gan, checks, _ = fit_gan(training, shape, judge, steps=options.steps, stop=False)
        folder.mkdir(exist_ok=True)
        write_model(folder, gan.saved())
        np.savez(folder / "snapshots", **{k: [s[k] for s in snapshots] for k in snapshots[0]})
        (folder / "checks.json").write_text(json.dumps(checks))
    checks = json.loads((folder / "checks.json").read_text())
    return folder, checks, np.load(folder / "snapshots.npz")


def panels(rows, columns):
    figure = Figure(figsize=(3.3 * columns, 2.5 * rows), layout="tight")
    return figure, figure.subplots(rows, columns, squeeze=False)


def save(figure, options, name):
    for axes in figure.axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=7, frameon=False)
    figure.savefig(options.out / f"{name}.png", dpi=80)
    print(f"wrote {options.out / name}.png")


def draw_facts(row, real, others):
    for axes, (key, (label, bins)) in zip(row, FACTS.items(), strict=True):
        axes.hist(real[key], bins, density=True, color="0.8", label="real")
        for name, facts in others.items():
            axes.hist(facts[key], bins, density=True, histtype="step", label=name)
        axes.set(xlabel=label, yscale="linear" if key == "correlation" else "log")


def draw_scores(axes, snapshots, check, title):
    for side in SIDES:
        axes.hist(snapshots[side][check], np.linspace(0, 1, 51), alpha=0.55, label=side)
    axes.set(xlabel="discriminator score", title=title)


def show(name, check):
    print(
        f"{name:34} step {check['step']:5}  real {check['real_score']:.2f}  generated "
        f"{check['generated_score']:.2f}  noise {check['noise_score']:.2f}  scores' KS "
        f"{check['score_distance']:.2f} p {check['p_value']:.2g} (held back "
        f"{check['held_back_p']:.2g})  returns' KS {check['returns']:.3f} and "
        f"{check['slow_returns']:.3f}  correlations' KS {check.get('correlation', np.nan):.2f}"
    )


def realism(options):
    gan, check = marketloom.load(default_fit(options)), days_in(options.data / "check").paths
    generated, fitted = gan.sample(2048, seed=1), days_in(options.data / "fit").paths
    for name, days in (("generated", generated), ("fit days", fitted), ("check days", check)):
        print(
            f"{name:10}  KS from the check days: 1 minute {return_distance(check, days, 1):.3f}, "
            f"10 minutes {return_distance(check, days, 10):.3f}; volume-volatility correlation "
            f"{facts_of(days)['correlation'].mean():.3f}"
        )
    random = np.random.default_rng(0)
    tests = [
        score_test(scores_of(gan, check[random.permutation(len(check))], generated[first:]))
        for first in range(0, 20 * 90, 90)
    ]
    print({key: round(float(np.median([test[key] for test in tests])), 3) for key in tests[0]})
    print(f"p > 0.05 in {sum(test['p_value'] > 0.05 for test in tests)} of {len(tests)} draws")


def progression(options):
    days = days_in(options.data / "fit")
    _, checks, snapshots = trained(options, "latent 200", days)
    shown = {f"step {checks[i]['step']}": i for i in (0, len(checks) // 2 - 1, -1)}
    figure, (top, middle, bottom) = panels(3, 3)
    stages = {name: {key: snapshots[key][i] for key in FACTS} for name, i in shown.items()}
    draw_facts(top, facts_of(split(days)[0]), stages)
    for scores, paths, (name, i) in zip(middle, bottom, shown.items(), strict=True):
        draw_scores(scores, snapshots, i, name)
        paths.plot(snapshots["one"][i].reshape(160, -1)[:12].cumsum(axis=1).T, linewidth=0.7)
        paths.set(xlabel="minute", ylabel="generated price change (bp)")
    for check in checks:
        show("default", check)
    save(figure, options, "progression")


def ablation(options):
    figure, (top, bottom) = panels(2, len(ABLATIONS))
    for column, (name, changes) in enumerate(ABLATIONS.items()):
        _, checks, snapshots = trained(options, name, days_in(options.data / "fit"), **changes)
        show(name, checks[-1])
        print(f"{'':34} deviation of scores", *(f"{s} {snapshots[s][-1].std():.3f}" for s in SIDES))
        draw_scores(top[column], snapshots, -1, name)
        for side in SIDES:
            means = [check[f"{side}_score"] for check in checks]
            bottom[column].plot([check["step"] for check in checks], means)
        bottom[column].set(xlabel="step", ylabel="mean score", ylim=(0, 1))
    save(figure, options, "ablation")


def latent(options):
    figure, ((axes,),) = panels(1, 1)
    for size in (100, 200, 400):
        name = f"latent {size}"
        _, checks, _ = trained(options, name, days_in(options.data / "fit"), latent=size)
        for i in (0, len(checks) // 2 - 1, -1):
            show(name, checks[i])
        axes.plot(
            *zip(*((c["step"], c["score_distance"]) for c in checks), strict=True), label=name
        )
    axes.set(xlabel="step", ylabel="KS distance of scores")
    save(figure, options, "latent")


def run(description, experiments, **counts):
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("experiment", choices=[each.__name__ for each in experiments])
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("out/gan"))
    for name, default in ({"steps": 600} | counts).items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    next(each for each in experiments if each.__name__ == options.experiment)(options)


if __name__ == "__main__":
    run(__doc__, [realism, progression, ablation, latent])
