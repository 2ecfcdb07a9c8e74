"""Compare a model, or data that one produced, with real data."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from marketloom.core.days import TradingDays, are_days
from marketloom.core.errors import SettingError
from marketloom.core.model import Model, check_seed, check_whole
from marketloom.core.output import recover, whole_folder
from marketloom.core.paths import Paths
from marketloom.data import Reading, kind_of
from marketloom.jobs.evaluation.days import evaluate_days
from marketloom.jobs.evaluation.fields import evaluate_fields, gives_fields
from marketloom.jobs.evaluation.paths import evaluate_paths
from marketloom.jobs.load import load, placed
from marketloom.report import Result, evaluation_page, evaluation_summary

MAX_COUNT = 100_000


def evaluate(
    model: Any,
    against: Any,
    *,
    out: str | Path | None = None,
    n: int | None = None,
    length: int | None = None,
    changes: Mapping[str, Any] | None = None,
    device: str = "auto",
    seed: int = 0,
    reading: Reading | None = None,
    overwrite: bool = False,
) -> Result:
    """How real a model's output is. Markets and bars are compared as days, the rest as paths.

    Args:
        model: a model, its folder, a market's TOML file or a preset; or simulated data as a file,
            a folder, a data frame, an array or `Paths`.
        against: the real data, ideally dates that the model never saw.
        out: the folder for `report.html` and `result.json`.
        n: how many days or paths to draw from a model.
        length: the points in each compared path; by default the model's own, or 64.
        changes: the model's settings to change, by name.
        device: `auto`, `cpu` or `cuda`, for a neural model. `auto` is the CPU.
        reading: how to read the real data.
    """
    check_seed(seed)
    for name, value, low in (("-n", n, 1), ("--length", length, 2)):
        if value is not None:
            check_whole(name, value, low, MAX_COUNT)
    reading = reading or Reading()
    with (
        nullcontext()
        if out is None
        else whole_folder(out, overwrite=overwrite, model=False) as draft
    ):
        source = placed(_opened(model, n, changes), device)
        if gives_fields(source, against, reading):
            found = evaluate_fields(source, against, reading, n, length, seed)
        elif _gives_days(source, against, reading):
            if length is not None:
                raise SettingError("--length is for paths; choose the part of a day with --window")
            found = evaluate_days(source, against, reading, n, seed)
        else:
            found = evaluate_paths(source, against, reading, n, length, seed)
        title = f"{_name(model, 'Simulated data')} against {_name(against, 'real data')}"
        content = {"title": title, "seed": seed, "changes": changes or {}} | found
        result = Result(content, page=evaluation_page, summary=evaluation_summary, folder=out)
        if draft:
            result.write(draft.folder)
    return result


def _opened(model: Any, n: int | None, changes: Mapping[str, Any] | None) -> Any:
    """A `Model`, or else simulated data wrapped in a list or as `Paths`."""
    if isinstance(model, Result) and model.model is not None:
        model = model.model
    if isinstance(model, str | os.PathLike):
        path = Path(model)
        recover(path)
        named = not path.exists() and not path.suffix
        if named or path.suffix == ".toml" or (path / "model.json").is_file():
            model = load(model if isinstance(model, str) else path)
    # Data frames have a method called `sample` too.
    if isinstance(model, Model) and not hasattr(model, "shape"):
        if changes and not hasattr(model, "changed"):
            raise SettingError("this model has no settings to change; leave out --set")
        return model.changed(changes) if changes else model  # type: ignore[attr-defined]
    if n is not None or changes:
        raise SettingError("-n and --set are for models; simulated data is compared as it is")
    return model if isinstance(model, Paths | TradingDays | list | tuple) else [model]


def _gives_days(source: Any, against: Any, reading: Reading) -> bool:
    if isinstance(source, TradingDays) or isinstance(against, TradingDays):
        return True
    paths = source.sample(1, seed=0) if isinstance(source, Model) else source
    if isinstance(paths, Paths):
        return are_days(paths)
    return kind_of(source) in ("bars", "book") and kind_of(against, reading) != "paths"


def _name(given: Any, otherwise: str) -> str:
    items = given if isinstance(given, list | tuple) else [given]
    if not items or not isinstance(items[0], str | os.PathLike):
        return otherwise
    first = Path(items[0]).resolve().name
    return f"{first} and {len(items) - 1} more" if items[1:] else first
