"""Evaluate paths, and a conditional model's forecasts."""

from dataclasses import replace
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.timeline import cut_windows, without_closures
from marketloom.data import Reading, Timeline, align, kind_of, read, read_paths
from marketloom.realism import compare_forecasts, compare_paths, continuations, pooled_draws

_LENGTH = 64
_PATHS, _FEWEST_PATHS, _USUAL_VALUES = 16_384, 256, 4_000_000
_CASES, _DRAWS = 256, 128
_FEWEST_COLUMNS_OF_PATHS = 20


def evaluate_paths(
    source: Any, against: Any, reading: Reading, n: int | None, length: int | None, seed: int
) -> dict[str, Any]:
    """`source` is a model, ready-made paths or a long series; so is `against`, but for a model."""
    is_model = isinstance(source, Model)
    simulated = source.sample(1, seed=seed) if is_model else _read(source, Reading(), ())
    real = _read(against, reading, simulated.channels)
    notes = list(getattr(real, "notes", ()))
    if not is_model and len(real.channels) == 1 and len(simulated.channels) > 1:
        simulated, note = _of_one_asset(simulated, real.channels[0])
        notes.append(note)
    real = _named_like(real, simulated.channels)
    before = max(getattr(source, "history", 0) - 1, 0) if is_model else 0
    if length is None:
        sides = ((simulated, 0), (real, before))
        fixed = [p.values.shape[1] - past for p, past in sides if not isinstance(p, Timeline)]
        length = max(min(fixed, default=_LENGTH), 2)
    if length != simulated.values.shape[1] and hasattr(source, "changed"):
        source = source.changed({"length": length})
    _check_spacing(real, simulated)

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
        simulated = source.sample(n or count, seed=seed) if is_model else simulated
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


def _of_one_asset(simulated: Paths, name: str) -> tuple[Paths, str]:
    """Simulated data of several columns, as the paths of the real data's only series."""
    for channel in (name, "close", "price"):
        if channel in simulated.channels:
            return simulated.select([channel]), f"of the simulated columns, compared only {channel}"
    many = len(simulated.channels) >= _FEWEST_COLUMNS_OF_PATHS
    if many and isinstance(simulated, Timeline) and simulated.dates is not None:
        values = without_closures(simulated)[0].values.T
        paths = Paths(values, np.arange(values.shape[1]), (name,))
        return paths, f"took each of {len(paths):,} simulated columns as one path"
    raise DataError(
        f"the real data has one series and the simulated data {len(simulated.channels):,} columns; "
        "if those hold paths, give them as the columns path, step and price"
    )


def _named_like(real: Paths, channels: tuple[str, ...]) -> Paths:
    if len(real.channels) == len(channels) == 1:
        return replace(real, channels=channels)
    if missing := [name for name in channels if name not in real.channels]:
        raise DataError(
            f"the simulated paths have {', '.join(missing[:5])}, but the real data has "
            f"{', '.join(real.channels[:5])}; give the same series, or pick one with --symbol"
        )
    return replace(real, values=real.select(channels).values, channels=channels)


def _check_spacing(real: Paths, simulated: Paths) -> None:
    if real.dates is not None and simulated.dates is not None:
        ours, theirs = (np.median(np.diff(paths.times)) for paths in (real, simulated))
        if not 0.5 < ours / theirs < 2:
            raise DataError(
                f"the real points are {ours:,g} s apart and the simulated ones {theirs:,g} s; "
                "give data of the same spacing, or merge finer bars with --bar-seconds"
            )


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
