"""One calibration: split the dates, start, search, and check the fit on the held-back dates."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from marketloom import calibration
from marketloom.calibration import Estimate, Objective, Trials
from marketloom.calibration.estimate import LEAST_BUDGET
from marketloom.calibration.refine import refine
from marketloom.core.cluster import Workers
from marketloom.core.days import TradingDays, are_days
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.core.words import count_of, date_span
from marketloom.jobs.calibrating import few_days
from marketloom.jobs.calibrating.fine_bars import REPORT_DAYS, merged, on_bars_of
from marketloom.jobs.calibrating.start import Start, Vary
from marketloom.jobs.fit import fit
from marketloom.market import Market
from marketloom.realism import compare_days, compare_paths, on_one_scale, on_ticks

Real = TradingDays | Paths

# A longer day costs more, and counts for more of the budget.
_LONG_DAY_SECONDS = 10 * 3600


@dataclass(frozen=True)
class Plan:
    """The arguments of `calibrate` that are the same for each part of the data."""

    model: Market | Callable[..., Model]
    vary: Vary
    objective: str
    gan: str | Path | None
    search: str
    budget: int
    holdout: float
    seed: int
    device: str = "cpu"


def calibrate_one(
    real: Real, plan: Plan, workers: Workers, checkpoints: Path | None
) -> tuple[dict[str, Any], Model]:
    """The content of `result.json`, and the calibrated model."""
    days = cast(TradingDays, real)
    coarse = real
    if isinstance(plan.model, Market):
        coarse, long_days = merged(days), max(1.0, days.hours.seconds / _LONG_DAY_SECONDS)
        plan = replace(plan, budget=max(round(plan.budget / long_days), LEAST_BUDGET))
    notes = {"notes": coarse.notes if isinstance(coarse, TradingDays) else ()}
    if few_days.suits(real, plan.model, plan.vary):
        start = _start(plan, coarse, workers, checkpoints)
        content, model = few_days.calibrate_few(days, start, plan.seed)
        return content | notes, model
    held = calibration.hold_back(paths_of(real), plan.holdout)
    fitted = coarse[~held]
    target = _target(fitted)
    # Before the start, which takes long: an objective refuses data that it cannot score.
    objective = _objective(plan, fitted, target, checkpoints)
    start = _start(plan, fitted, workers, checkpoints)
    trials = Trials(
        start.build,
        start.space,
        target,
        objective,
        seed=plan.seed,
        workers=workers,
        checkpoints=checkpoints,
    )
    noun = "day" if are_days(target) else "path"
    logging.getLogger("marketloom").info(
        "Fitting %s to %s, with %d held back.", start.name, count_of(len(target), noun), held.sum()
    )
    found = calibration.estimate(trials, start.values, search=plan.search, budget=plan.budget)
    search = _search_record(plan, trials, found)

    with progress("Checking the fit", REPORT_DAYS) as trials.advance:
        simulated = trials.paths(found.point, REPORT_DAYS)
    findings = calibration.findings(found, target, simulated, trials.random)
    model = start.build(**found.values)
    if coarse is not real:
        model, simulated = on_bars_of(days, cast(Market, model), plan.seed)
    subject = real.symbol if isinstance(real, TradingDays) else ", ".join(target.channels)
    content = {
        "title": f"{subject}: calibration of {start.name}",
        "subtitle": f"{count_of(len(held), noun)}{date_span(paths_of(real).dates)}: "
        f"{len(target):,} fitted to, {held.sum():,} held back",
        "parameters": found.values,
        "intervals": found.intervals,
        "ranges": {p.name: (p.low, p.high) for p in start.space.parameters},
        "meanings": start.meanings,
        "matched": start.matched,
        "findings": findings,
        "search": search,
        "landscape": calibration.landscape(trials, found),
        "days": {"fitted": len(target), "held_back": held.sum()},
        "comparison": _comparison(real, held, simulated, plan.seed),
    }
    return content | notes, model


def paths_of(real: Real) -> Paths:
    return real.paths if isinstance(real, TradingDays) else real


def _objective(plan: Plan, fitted: Real, target: Paths, checkpoints: Path | None) -> Objective:
    """An objective that needs a GAN, and was given none, gets one trained on the fitted days."""
    needs_gan = calibration.objective_class(plan.objective).needs_gan
    if plan.gan is not None or not needs_gan or not isinstance(fitted, TradingDays):
        return calibration.make_objective(plan.objective, target, plan.gan, plan.device)
    logging.getLogger("marketloom").info("Training a GAN on these days; --gan reuses a fitted one.")
    with TemporaryDirectory() as scratch:
        gan = Path(checkpoints or scratch, "gan")
        fit(fitted, gan, model="gan", seed=plan.seed, device=plan.device, overwrite=True)
        return calibration.make_objective(plan.objective, target, gan, plan.device)


def _start(plan: Plan, fitted: Any, workers: Workers, checkpoints: Path | None) -> Start:
    if isinstance(plan.model, Market):
        match = partial(
            refine, seed=plan.seed, pool=workers, budget=plan.budget, checkpoints=checkpoints
        )
        return Start.of_market(plan.model, fitted, plan.vary, match)
    return Start.of_function(plan.model, plan.vary)


def _target(fitted: Real) -> Paths:
    """Real days as one book could print them: on whole ticks, and with symbols on one scale."""
    if isinstance(fitted, Paths):
        return fitted
    return on_one_scale({"real": on_ticks(fitted.paths, fitted.tick)})["real"]


def _search_record(plan: Plan, trials: Trials, found: Estimate) -> dict[str, Any]:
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


def _comparison(real: Real, held: np.ndarray, simulated: Paths, seed: int) -> dict[str, Any]:
    paths = paths_of(real)
    shown, training = (paths[held], paths[~held]) if held.any() else (paths, None)
    if not are_days(paths):
        return compare_paths(shown, simulated, training=training, seed=seed)
    tick = real.tick if isinstance(real, TradingDays) else None
    return compare_days(shown, simulated, training=training, tick=tick, seed=seed)
