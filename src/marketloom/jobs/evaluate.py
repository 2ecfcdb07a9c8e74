"""Compare a model, or data that one produced, with real data."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from marketloom.core.checks import check_seed, check_whole
from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError, SettingError
from marketloom.core.model import Model, is_model
from marketloom.core.output import recover
from marketloom.core.paths import Paths
from marketloom.data import Reading, kind_of, read
from marketloom.jobs.delivery import delivered
from marketloom.jobs.evaluating.days import both_as_days, evaluate_days
from marketloom.jobs.evaluating.fields import evaluate_fields, gives_fields
from marketloom.jobs.evaluating.paths import evaluate_paths
from marketloom.jobs.evaluating.shapes import unpacked
from marketloom.jobs.load import load
from marketloom.neural.device import resolve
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
            a folder, a data frame, an array or `Paths`. Paths may be rows or columns.
        against: the real data, ideally dates that the model never saw.
        out: the folder for `report.html` and `result.json`.
        n: how many days or paths to draw from a model.
        length: the points in each compared path; by default the model's own, or 64. With it,
            simulated bars are compared as paths too.
        changes: the model's settings to change, by name.
        device: `auto`, `cpu` or `cuda`, for a neural model. `auto` is the CPU.
        reading: how to read the real data.
    """
    check_seed(seed)
    for name, value, low in (("-n", n, 1), ("--length", length, 2)):
        if value is not None:
            check_whole(name, value, low, MAX_COUNT)

    def run() -> dict[str, Any]:
        if (opened := _model_in(model)) is not None:
            simulated: Any = load(opened, changes, device=device)
        elif n is not None or changes or resolve(device) != "cpu":
            raise SettingError("-n, --set and --device are for models; data is compared as it is")
        else:
            simulated = model if isinstance(model, Paths | TradingDays | list | tuple) else [model]
        found = _compared(simulated, against, reading or Reading(), n, length, seed)
        title = f"{_name(model, 'Simulated data')} against {_name(against, 'real data')}"
        return {"title": title, "seed": seed, "changes": changes or {}} | found

    return delivered(run, evaluation_page, evaluation_summary, out, overwrite)


def _model_in(given: Any) -> str | Path | Model | None:
    """What `load` can open, unless `given` is data."""
    if isinstance(given, Result):
        given = given.model
    if isinstance(given, str | os.PathLike):
        recover(path := Path(given))
        preset = not path.exists() and not path.suffix
        saved = path.suffix == ".toml" or (path / "model.json").is_file()
        return os.fspath(given) if preset or saved else None
    return given if is_model(given) else None


def _compared(
    simulated: Any, real: Any, reading: Reading, n: int | None, length: int | None, seed: int
) -> dict[str, Any]:
    simulated, real, notes = unpacked(simulated, real, reading)
    if isinstance(simulated, list | tuple):
        simulated = _read_if_series(simulated, reading)
    if gives_fields(simulated, real, reading):
        found = evaluate_fields(simulated, real, reading, n, length, seed)
    elif days := both_as_days(simulated, real, reading, length):
        found = evaluate_days(*days, reading, n, seed)
    else:
        found = evaluate_paths(simulated, real, reading, n, length, seed)
    return found | {"notes": [*found["notes"], *notes]}


def _read_if_series(simulated: Sequence[Any], reading: Reading) -> Sequence[Any]:
    try:
        is_series = kind_of(simulated) == "series"
        return read(simulated, Reading(raw=reading.raw)) if is_series else simulated
    except DataError as error:
        if "--" not in str(error):
            raise
        remedy = "options describe only the real data, so change the simulated data instead"
        raise DataError(f"{error} ({remedy})") from None


def _name(given: Any, otherwise: str) -> str:
    items = given if isinstance(given, list | tuple) else [given]
    if not items or not isinstance(items[0], str | os.PathLike):
        return otherwise
    first = Path(items[0]).resolve().name
    return f"{first} and {len(items) - 1} more" if items[1:] else first
