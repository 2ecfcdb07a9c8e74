"""Evaluate paths, and a conditional model's forecasts."""

from dataclasses import replace
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.model import is_model
from marketloom.core.paths import Paths
from marketloom.core.timeline import cut_windows, without_closures
from marketloom.data import Reading, Timeline, align, kind_of, read, read_paths
from marketloom.jobs.evaluating.matching import check_spacing, matched, named_like
from marketloom.jobs.evaluating.shapes import tell
from marketloom.realism import compare_forecasts, compare_paths, continuations, pooled_draws

_LENGTH = 64
_PATHS, _FEWEST_PATHS, _USUAL_VALUES = 16_384, 256, 4_000_000
_CASES, _DRAWS = 256, 128
_FEWEST_WINDOWS, _SHORTEST_PIECE = 10, 16


def evaluate_paths(
    source: Any, against: Any, reading: Reading, n: int | None, length: int | None, seed: int
) -> dict[str, Any]:
    """`source` is a model, ready-made paths or a long series; so is `against`, but for a model."""
    drawn = is_model(source)
    simulated = source.sample(1, seed=seed) if drawn else _read(source, Reading(), ())
    real = _read(against, reading, simulated.channels)
    notes = list(getattr(real, "notes", ()))
    if drawn:
        real = named_like(real, simulated.channels, notes)
    else:
        simulated, real = matched(simulated, real, notes)
    check_spacing(simulated, real)
    before = max(getattr(source, "history", 0) - 1, 0) if drawn else 0
    if length is None:
        sides = ((simulated, 0), (real, before))
        fixed = [p.values.shape[1] - past for p, past in sides if not isinstance(p, Timeline)]
        length = max(min(fixed, default=_LENGTH), 2)
        if not drawn and isinstance(real, Timeline):
            simulated, length = _short_enough(simulated, length, len(real.times), notes)
    if length != simulated.values.shape[1] and hasattr(source, "changed"):
        source = source.changed({"length": length})

    count = int(np.clip(_USUAL_VALUES // (length * len(real.channels)), _FEWEST_PATHS, _PATHS))
    cases = _cut(real, before + length, count, "real")
    real, forecasts = cases.points(slice(before, None)), None
    if before:
        rows = np.unique(np.linspace(0, len(cases) - 1, _CASES).astype(int))
        history = cases[rows].points(slice(before + 1))
        draws = continuations(source, history, max(_DRAWS, (n or 0) // len(rows)), seed)
        forecasts = compare_forecasts(real[rows], draws, history=history)
        simulated = pooled_draws(draws, n or count, real.channels)
    else:
        simulated = source.sample(n or count, seed=seed) if drawn else simulated
        simulated = _cut(simulated, length, count, "simulated")
    comparison = compare_paths(real, simulated, seed=seed)
    return {
        "subtitle": comparison["description"],
        "comparison": comparison,
        "forecasts": forecasts,
        "notes": notes,
    }


def _read(data: Any, reading: Reading, wanted: tuple[str, ...]) -> Paths:
    """Ready-made paths, or a `Timeline` of the `wanted` series if the data has them all."""
    if kind_of(data, reading) == "paths":
        return read_paths(data, reading)
    found = read(data, reading)
    chosen = [series for series in found if series.name in wanted]
    return align(chosen if wanted and len(chosen) == len(wanted) else found, reading)


def _short_enough(
    simulated: Paths, length: int, real_points: int, notes: list[str]
) -> tuple[Paths, int]:
    """Long paths in pieces, where the real series holds too few of their length for a verdict."""
    shorter = max(real_points // (2 * _FEWEST_WINDOWS), _SHORTEST_PIECE)
    if real_points >= _FEWEST_WINDOWS * length or shorter >= length:
        return simulated, length
    tell(
        notes,
        f"compared pieces of {shorter:,} points, since the real data holds under "
        f"{_FEWEST_WINDOWS} paths of {length:,} (--length)",
    )
    if isinstance(simulated, Timeline):
        return simulated, shorter
    rows, pieces = np.indices((len(simulated), length // shorter)).reshape(2, -1)
    return cut_windows(simulated, shorter, shorter * pieces, rows), shorter


def _cut(paths: Paths, length: int, count: int, side: str) -> Paths:
    """About `count` windows of a series at most, or the first points of ready-made paths."""
    is_series = isinstance(paths, Timeline)
    if is_series:
        # As in `fit`, rows follow on over nights and weekends, without the jump.
        whole, (paths, kept) = paths, without_closures(paths)
        paths = replace(paths, times=whole.times[kept])
    points = paths.values.shape[1]
    if points < length:
        raise DataError(
            f"the {side} data has {points:,} points, too few for paths of {length:,}; "
            "give more, or a shorter --length"
        )
    if is_series:
        return cut_windows(paths, length, np.arange(0, points - length + 1, -(-points // count)))
    return paths.points(slice(length))
