"""Evaluate order books and other fields, and a model's forecasts of them."""

from typing import Any

import numpy as np

from marketloom.baselines import autoregression_draws
from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError
from marketloom.core.grid import Grid
from marketloom.core.model import Model
from marketloom.data import Reading, holds_field, kind_of, read_field
from marketloom.jobs.evaluating.shapes import usual_step
from marketloom.neural.spde import NeuralSPDE, Windows
from marketloom.realism import compare_fields, continuations

_FEWEST, _WINDOWS, _USUAL_VALUES = 64, 4096, 2_700_000
_DRAWS = 32
_SPACING_SLACK = 1.6


def gives_fields(source: Any, against: Any, reading: Reading) -> bool:
    """Whether `source` is a Neural SPDE, or paths to set against books or a field's table."""
    if isinstance(source, Model):
        return isinstance(source, NeuralSPDE)
    if isinstance(against, TradingDays) or kind_of(source) != "paths":
        return False
    return holds_field(against, reading) and Grid.of(read_field(source).channels).spelt


def evaluate_fields(
    source: Any, against: Any, reading: Reading, n: int | None, length: int | None, seed: int
) -> dict[str, Any]:
    """`source` is a Neural SPDE, or the paths that one wrote."""
    model = source if isinstance(source, NeuralSPDE) else None
    if model and length:
        model = model.changed({"length": length})
    simulated = model.sample(1, seed=seed) if model else read_field(source)
    grid, step = Grid.of(simulated.channels), usual_step(simulated)
    levels = int(grid.positions[-1]) if grid.book else None
    seconds = reading.bar_seconds or (1 if simulated.dates is None else step)
    field = read_field(against, reading, seconds=seconds, levels=levels)
    notes, field = list(getattr(field, "notes", ())), field.select(simulated.channels)
    dated = field.dates is not None and simulated.dates is not None
    timed = model and field.dates is None and usual_step(field) != 1
    if (timed or dated) and not 1 / _SPACING_SLACK < usual_step(field) / step < _SPACING_SLACK:
        raise DataError(
            f"the real times are {usual_step(field):,g} apart and the simulated ones {step:,g}; "
            "give data of the same spacing, or change the model's with --set step="
        )
    real = Windows.of(field, length or simulated.values.shape[1])
    if model:
        return judge_model(model, real, seed, n=n) | {"notes": notes}
    count = _count(real)
    generated = Windows.of(simulated, real.length).paths(count)
    found = compare_fields(real.paths(count), generated, seed=seed)
    return {"subtitle": _subtitle(real, len(generated)), "field": found, "notes": notes}


def judge_model(
    model: NeuralSPDE,
    real: Windows,
    seed: int,
    *,
    n: int | None = None,
    training: Windows | None = None,
) -> dict[str, Any]:
    """The report's content. Forecasts need the real windows on the model's own positions."""
    count = _count(real)
    outcomes, forecasts = real.paths(count // 8), {}
    if real.channels == model.grid.channels:
        forecasts["simulated"] = continuations(model, outcomes.points(slice(1)), _DRAWS, seed)
    if training:
        steps, first = training.steps, outcomes.values[:, 0]
        pairs = training.rows[steps], training.rows[steps + 1]
        draws = autoregression_draws(*pairs, first, (_DRAWS, real.length), seed)
        forecasts["a vector autoregression"] = draws.clip(min=0) if model.grid.book else draws
    found = compare_fields(
        real.paths(count),
        model.sample(n or count, seed=seed),
        training=training.paths(count) if training else None,
        outcomes=outcomes,
        forecasts=forecasts,
        seed=seed,
    )
    return {"subtitle": _subtitle(real, n or count), "field": found}


def _count(real: Windows) -> int:
    return int(np.clip(_USUAL_VALUES // (real.length * len(real.channels)), _FEWEST, _WINDOWS))


def _subtitle(real: Windows, generated: int) -> str:
    return (
        f"{len(real):,} real windows against {generated:,} simulated, of {real.length:,} times by "
        f"{len(real.channels)} positions"
    )
