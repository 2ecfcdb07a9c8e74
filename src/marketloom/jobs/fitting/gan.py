"""Fit the GAN to trading days, and judge it on dates that were held back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from marketloom.calibration import FEWEST_DATES, hold_back
from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.progress import log
from marketloom.core.words import count_of
from marketloom.data import trading_days
from marketloom.jobs.fitting import Request
from marketloom.jobs.fitting.gan_conditions import Conditions, score_test, scores_of
from marketloom.neural.gan import Architecture, DayGAN
from marketloom.neural.gan.fitting import fit_gan
from marketloom.realism import compare_days

_FEWEST_DAYS = 15
_HELD_BACK = 0.2
_REPORT_DAYS, _FIRST_REPORT_DAY = 512, 2**14


def fit(request: Request) -> tuple[DayGAN, dict[str, Any]]:
    request.allow(("steps", *Architecture.names()))
    architecture = Architecture.parse(request.pick(Architecture.names()))
    real, seed = request.data, request.seed
    if not isinstance(real, TradingDays):
        real = trading_days(real, request.reading, need_volume=False)
    notes = list(real.notes)
    if "volume" not in real.session.channels:
        architecture = architecture.changed({"volume": False})
        notes.append("the data has no volumes, so the GAN learns returns alone")
    training, held = split(real)
    conditions = Conditions(training, seed)
    gan, checks, kept = fit_gan(
        training,
        architecture,
        conditions,
        tick=request.reading.tick,
        seed=seed,
        checkpoints=request.checkpoints,
        device=request.device,
        **request.pick(["steps"]),
    )

    # Stopping chose among the checks, so the report's test takes fresh days on both sides.
    generated = gan.sample(_REPORT_DAYS, seed=seed, start=_FIRST_REPORT_DAY)
    scores = scores_of(gan, held[np.random.default_rng(seed).permutation(len(held))], generated)
    final, unseen = next(c for c in checks if c["step"] == kept), score_test(scores)
    sentences = [*_outcomes(conditions, final), _held_back(unseen)]
    for sentence in sentences:
        log.info("%s", sentence)
    comparison = compare_days(
        gan.on_ticks(held), generated, training=gan.on_ticks(training), seed=seed
    )
    comparison["verdict"]["limits"] = [*sentences, *comparison["verdict"]["limits"]]
    steps = [int(check["step"]) for check in checks]
    curve = {"step": steps, "loss": [check["shortfall"] for check in checks]}
    notes.append(f"trained on {count_of(len(training), 'day')}, with {len(held):,} held back")
    return gan, {
        "subtitle": f"{real.symbol}: {comparison['description']}",
        "comparison": comparison,
        "stopping": {"met": final["shortfall"] <= 1, "checks": checks, "held_back": unseen},
        "losses": {"worst stopping measure, over its limit": curve},
        "best_step": kept,
        "settings": {"model": "gan", "seed": seed, "steps": steps[-1]} | architecture.model_dump(),
        "notes": notes,
    }


def split(real: TradingDays) -> tuple[Paths, Paths]:
    """The days to train on and those held back, labelled by symbol."""
    days = real.paths
    if days.labels is None:
        days = replace(days, labels=np.full(len(days), real.symbol))
    dates = len(np.unique(np.asarray(days.dates)))
    if len(days) < _FEWEST_DAYS or dates < FEWEST_DATES:
        raise DataError(
            f"a GAN needs at least {_FEWEST_DAYS} days on {FEWEST_DATES} dates, and the data has "
            f"{len(days)} on {dates}; give a longer period or more symbols"
        )
    held, labels = hold_back(days, _HELD_BACK), np.asarray(days.labels)
    # A symbol's scale comes from its training days, so it must have some.
    held &= np.isin(labels, labels[~held])
    return days[~held], days[held]


def _outcomes(conditions: Conditions, check: Mapping[str, float]) -> list[str]:
    """A sentence on each stopping condition."""
    shortfalls, sentences = conditions.shortfalls(check), []
    for condition in dict.fromkeys(m.condition for m in conditions.measures.values()):
        keys = [key for key in shortfalls if conditions.measures[key].condition == condition]
        parts = [conditions.measures[key].in_words(check[key]) for key in keys]
        state = "met" if max(shortfalls[key] for key in keys) <= 1 else "NOT met"
        sentences.append(f"The stopping condition on {condition} is {state}: {'; '.join(parts)}.")
    return sentences


def _held_back(test: Mapping[str, float]) -> str:
    return (
        f"Held-back days score {test['real_score']:.2f}, generated ones "
        f"{test['generated_score']:.2f} and white noise {test['noise_score']:.2f}; the KS test "
        f"between the first two gives p = {test['p_value']:.2g}."
    )
