"""Fit a market, or any model with named parameters, to real data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from marketloom import calibration
from marketloom.core.checks import check_seed
from marketloom.core.cluster import workers
from marketloom.core.days import TradingDays
from marketloom.core.errors import SettingError
from marketloom.core.model import Model
from marketloom.core.output import Draft, optional_folder
from marketloom.core.progress import log
from marketloom.data import Reading
from marketloom.jobs.calibrating.parts import differing, earlier_files, read_parts, read_real
from marketloom.jobs.calibrating.plan import Plan, Vary
from marketloom.jobs.calibrating.search import Real
from marketloom.jobs.calibrating.start import check_vary
from marketloom.jobs.calibrating.steps import Source, calibrate_one
from marketloom.jobs.load import load_market
from marketloom.market import Market
from marketloom.neural.device import resolve
from marketloom.report import (
    Result,
    calibration_page,
    calibration_summary,
    parts_page,
    parts_summary,
)

DEFAULT_MARKET = "equity"


def calibrate(
    data: Any,
    *,
    out: str | Path | None = None,
    market: str | Path | Market | None = None,
    model: Callable[..., Model] | None = None,
    vary: Mapping[str, Any] | Sequence[str] | None = None,
    objective: str = "signature",
    gan: str | Path | None = None,
    search: str = "cma",
    budget: int = calibration.BUDGET,
    holdout: float = 0.25,
    by: str | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    seed: int = 0,
    reading: Reading | None = None,
    overwrite: bool = False,
) -> Result:
    """The `parameters` that fit best, their 90% `intervals`, and the `.model` that they make.

    Args:
        data: intraday bars as files, folders or frames. With `model`, also ready-made paths.
        out: the folder for the model, `report.html` and `result.json`. A run that is interrupted
            resumes when it is given the same `out`.
        market: a preset, a TOML file, a market's folder or a `Market`.
        model: in place of a market, a function from named values to anything that has
            `sample(n, seed=...) -> Paths`.
        vary: for each name (low, high), three or more values for a grid, or None for the default.
        objective: the name of one of `calibration.OBJECTIVES`.
        gan: a fitted GAN's folder, for the objectives that need one; by default one is trained.
        search: `cma` or `grid`.
        budget: about how many days the search may simulate.
        holdout: the share of the dates that is kept from the fit, and reported on.
        by: calibrate each `symbol`, `file`, `week`, `month` or `year` apart, and compare them.
            `.model` is then a dict of models.
        device: `auto`, `cpu` or `cuda`, for the GAN. `auto` is the CPU.
        scheduler: the address of a Dask scheduler.
    """
    calibration.check_objective(objective, gan)
    device = resolve(device, scheduler)
    if device != "cpu" and not calibration.objective_class(objective).needs_gan:
        raise SettingError("only the objectives that use a GAN run on a GPU; leave out --device")
    calibration.check_search(search, budget)
    names = [vary] if isinstance(vary, str) else vary or ()
    ranges = dict(vary) if isinstance(vary, Mapping) else dict.fromkeys(names)
    source = _source(market, model, ranges)
    check_seed(seed)
    how = reading or Reading(), model is None
    with (
        optional_folder(out, overwrite=overwrite, own=earlier_files(out)) as draft,
        workers(scheduler) as pool,
    ):
        plan = Plan(ranges, objective, gan, search, budget, holdout, seed, device, pool)
        if by is None:
            return _whole(source, read_real(data, *how), plan, draft, out)
        return _apart(source, read_parts(data, *how, by), by, plan, draft, out)


def save(result: Result, folder: Path) -> None:
    """Write a calibration's report and, if it is a market, its model."""
    if isinstance(result.model, Market):
        result.model.save(folder)
    result.write(folder)


def _source(
    market: str | Path | Market | None, model: Callable[..., Model] | None, vary: Vary
) -> Source:
    if model is not None:
        if market is not None:
            raise SettingError("give a market or a model, not both")
        return model
    opened = load_market(DEFAULT_MARKET if market is None else market)
    check_vary(opened, vary)
    return opened


def _whole(
    source: Source, real: Real, plan: Plan, draft: Draft | None, out: str | Path | None
) -> Result:
    plan = replace(plan, checkpoints=draft.checkpoints if draft else None)
    content, model = calibrate_one(source, real, plan)
    result = Result(
        content, page=calibration_page, summary=calibration_summary, folder=out, model=model
    )
    if draft:
        save(result, draft.folder)
    return result


def _apart(
    source: Source,
    parts: Mapping[str, TradingDays],
    by: str,
    plan: Plan,
    draft: Draft | None,
    out: str | Path | None,
) -> Result:
    results: dict[str, Result] = {}
    for name, days in parts.items():
        log.info("%s, %d of %d:", name, len(results) + 1, len(parts))
        results[name] = _whole(source, days, plan, draft.inside(name) if draft else None, None)
    kept = ("subtitle", "parameters", "intervals", "ranges", "findings", "days")
    briefs = {name: {key: result[key] for key in kept} for name, result in results.items()}
    content = {"by": by, "parts": briefs, "differing": differing(briefs)}
    models = {name: result.model for name, result in results.items()}
    result = Result(content, page=parts_page, summary=parts_summary, folder=out, model=models)
    if draft:
        result.write(draft.folder)
    return result
