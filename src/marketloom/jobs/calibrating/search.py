"""Search from a start, and check the fit on the held-back dates."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from marketloom import calibration
from marketloom.calibration import Estimate, Objective, Trials
from marketloom.core.days import TradingDays, are_days
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.progress import log, progress
from marketloom.core.words import count_of, date_span
from marketloom.jobs.calibrating.fine_bars import REPORT_DAYS
from marketloom.jobs.calibrating.plan import Plan
from marketloom.jobs.calibrating.start import Start
from marketloom.jobs.fit import fit
from marketloom.realism import compare_days, compare_paths

Real = TradingDays | Paths

# Matching leaves only two levels to search, and starts them close to their best.
_SHARE_AFTER_MATCHING = 0.4


class Found[Built: Model](NamedTuple):
    """Part of the `content` of `result.json`, the best `model`, and fresh paths of it."""

    content: dict[str, Any]
    model: Built
    simulated: Paths


def search[Built: Model](
    real: Real, held: np.ndarray, make_start: Callable[[], Start[Built]], plan: Plan
) -> Found[Built]:
    """Fit to the paths that are not `held` back."""
    target = calibration.target_of(real[~held])
    # Before the start, which takes long: an objective refuses data that it cannot score.
    objective, start = _objective(plan, real[~held], target), make_start()
    trials = Trials(
        start.build,
        start.space,
        target,
        objective,
        seed=plan.seed,
        workers=plan.workers,
        checkpoints=plan.checkpoints,
    )
    noun = "day" if are_days(target) else "path"
    log.info(
        "Fitting %s to %s, with %d held back.", start.name, count_of(len(target), noun), held.sum()
    )
    share = _SHARE_AFTER_MATCHING if start.matched and not plan.vary else 1
    budget = max(round(share * plan.budget), calibration.LEAST_BUDGET)
    found = calibration.estimate(trials, start.values, search=plan.search, budget=budget)
    record = _record(plan, trials, found)

    with progress("Checking the fit", REPORT_DAYS) as trials.advance:
        simulated = trials.paths(found.point, REPORT_DAYS)
    subject = real.symbol if isinstance(real, TradingDays) else ", ".join(target.channels)
    content = start.described(subject) | {
        "subtitle": f"{count_of(len(held), noun)}{date_span(paths_of(real).dates)}: "
        f"{len(target):,} fitted to, {held.sum():,} held back",
        "parameters": found.values,
        "intervals": found.intervals,
        "findings": calibration.findings(found, target, simulated, trials.random),
        "search": record,
        "landscape": calibration.landscape(trials, found),
        "days": {"fitted": len(target), "held_back": held.sum()},
    }
    return Found(content, start.build(**found.values), simulated)


def comparison(real: Real, held: np.ndarray, simulated: Paths, seed: int) -> dict[str, Any]:
    """Simulated paths against those held back or, if none were, against all."""
    paths = paths_of(real)
    shown, training = (paths[held], paths[~held]) if held.any() else (paths, None)
    if not are_days(paths):
        return compare_paths(shown, simulated, training=training, seed=seed)
    tick = real.tick if isinstance(real, TradingDays) else None
    return compare_days(shown, simulated, training=training, tick=tick, seed=seed)


def paths_of(real: Real) -> Paths:
    return real.paths if isinstance(real, TradingDays) else real


def _objective(plan: Plan, fitted: Real, target: Paths) -> Objective:
    """An objective that needs a GAN, and was given none, gets one trained on the fitted days."""
    needs_gan = calibration.objective_class(plan.objective).needs_gan
    if plan.gan is not None or not needs_gan or not isinstance(fitted, TradingDays):
        return calibration.make_objective(plan.objective, target, plan.gan, plan.device)
    log.info("Training a GAN on these days; --gan reuses a fitted one.")
    with TemporaryDirectory() as scratch:
        gan = Path(plan.checkpoints or scratch, "gan")
        fit(fitted, gan, model="gan", seed=plan.seed, device=plan.device, overwrite=True)
        return calibration.make_objective(plan.objective, target, gan, plan.device)


def _record(plan: Plan, trials: Trials, found: Estimate) -> dict[str, Any]:
    return {
        "objective": plan.objective,
        "objective_title": trials.objective.title,
        "method": plan.search,
        "seed": plan.seed,
        "candidates": trials.tried,
        "simulated": trials.days,
        "skipped": len(trials.skipped),
        "first_failure": next(iter(trials.skipped), None),
        "gain_over_start": found.gain,
    }
