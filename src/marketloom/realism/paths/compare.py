"""Compare generated paths with real ones, beside baselines."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.core.model import check_seed
from marketloom.core.paths import Paths
from marketloom.core.words import count_of, date_span
from marketloom.realism.assessment import assess
from marketloom.realism.paths.facts import Channels
from marketloom.realism.paths.measures import path_measures, risk_faults
from marketloom.realism.paths.neighbours import neighbour_check
from marketloom.realism.statistics import curves, dependence, marginals, series
from marketloom.realism.statistics.curves import Curve
from marketloom.realism.verdict import verdict

_DRAWN_CHANNELS = 3
_EXAMPLES = 12
_WORST_ERROR, _DRAW = 5.0, 0.1


def compare_paths(
    real: Paths,
    generated: Paths,
    *,
    training: Paths | None = None,
    baselines: Mapping[str, Paths] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Every number and curve of a report on paths, with a verdict in plain words.

    Paths are compared point by point, by their change since the first point, so they may start
    anywhere. Real windows may overlap; give them in order of time.

    Args:
        real: real paths, ideally held out.
        generated: the model's, with the same channels and number of points.
        training: the real paths that the model was fitted to: a yardstick, and what it could copy.
        baselines: other models' paths, by name, to rank the model against.
    """
    check_seed(seed)
    baselines = check_baselines(baselines)
    channels = Channels.of(real)
    sides = {"real": real, "simulated": generated, **baselines}
    if training is not None:
        sides["training"] = training
    changes = {side: channels.changes(channels.matching(p, side)) for side, p in sides.items()}
    sides = {side: paths.select(channels.names) for side, paths in sides.items()}
    tested = {side: paths for side, paths in sides.items() if side not in baselines}
    assessment = assess(channels.facts, channels.described(), tested, seed)
    block = dependence.blocks(real)
    measures = curves.pooled_measures(partial(path_measures, channels), changes, block, seed)
    distances = _marginals(channels, changes, block, seed)
    neighbours = neighbour_check(changes.get("training", changes["real"]), changes["simulated"])
    errors = {name: _error(measures, distances, name) for name in sides if name != "real"}
    winners = [name for name in baselines if errors[name] < errors["simulated"] - _DRAW]

    few = {side: rows[curves.thinned(len(rows))] for side, rows in changes.items()}
    drawn = {s: _curves(channels, rows, few["real"]) for s, rows in few.items() if s != "training"}
    faults = _faults(neighbours) + risk_faults(
        channels, measures, changes["simulated"], assessment["independent"], seed
    )
    return assessment | {
        "kind": "paths",
        "verdict": verdict(assessment, "path", faults)
        | {"baselines": _standing(errors, list(baselines), winners)},
        "description": f"{count_of(len(real), 'real path')} of {channels.points:,} points"
        + date_span(real.dates),
        "measures": measures,
        "distances": distances,
        "distance_floor": marginals.FLOOR,
        "neighbours": neighbours,
        "errors": errors,
        "winners": winners,
        "curves": curves.overlay(drawn, dependence.blocks(real[curves.thinned(len(real))])),
        "examples": {
            side: {"x": np.arange(channels.points), "rows": _examples(changes[side])}
            for side in ("real", "simulated")
        },
        "examples_label": f"{channels.prefix(0)}change ({channels.unit(0)})",
    }


def check_baselines(baselines: Mapping[str, Any] | None) -> dict[str, Any]:
    if {"real", "simulated", "training"} & set(baselines or {}):
        raise SettingError("a baseline cannot be named real, simulated or training; rename it")
    return dict(baselines or {})


def _marginals(
    channels: Channels, changes: Mapping[str, np.ndarray], block: np.ndarray, seed: int
) -> list[dict[str, Any]]:
    steps = marginals.tested_steps(channels.points)
    columns = {
        side: rows[:, steps].transpose(0, 2, 1).reshape(len(rows), -1)
        for side, rows in changes.items()
    }
    real = columns.pop("real")
    values = {side: marginals.batch_ks(real, rows, seed) for side, rows in columns.items()}
    yardsticks = dependence.between_halves(
        lambda a, b: marginals.batch_ks(real[a], real[b], seed, repeats=200), block, seed
    )
    names = [f"{channels.prefix(c)}Step {s}" for c in range(len(channels.names)) for s in steps]
    return [
        {"name": name, "yardstick": yardsticks[i], "values": {s: v[i] for s, v in values.items()}}
        for i, name in enumerate(names)
    ]


def _error(measures: list[dict[str, Any]], distances: list[dict[str, Any]], side: str) -> float:
    """The mean gap from the real paths in yardsticks, capped so that no one measure decides."""
    gaps = [(row["values"][side] - row["values"]["real"], row["yardstick"]) for row in measures]
    # The marginals move together, so they count once.
    excess = np.mean([(row["values"][side], row["yardstick"]) for row in distances], axis=0)
    gaps.append((max(excess[0] - marginals.FLOOR, 0), max(excess[1] - marginals.FLOOR, 0.002)))
    gap, yardstick = np.transpose(gaps)
    return float(series.ratio(np.abs(gap), yardstick).clip(max=_WORST_ERROR).mean())


def _standing(errors: Mapping[str, float], baselines: list[str], winners: list[str]) -> str | None:
    if not baselines or np.isnan(errors["simulated"]):
        return None
    scores = ", ".join(f"{name} {errors[name]:.2f}" for name in baselines)
    if winners:
        words = f"A baseline wins: {' and '.join(winners)} came closer to the real paths"
    elif all(errors["simulated"] < errors[name] - _DRAW for name in baselines):
        words = "The model beats every baseline"
    else:
        words = "The model is level with the best baseline"
    return f"{words} (mean error in yardsticks: model {errors['simulated']:.2f}, {scores})."


def _faults(neighbours: Mapping[str, Any]) -> list[str]:
    faults = []
    if neighbours["memorised"]:
        faults.append(f"{neighbours['copied']:.0%} of the paths are near copies of real ones.")
    if neighbours["collapsed"]:
        faults.append(
            f"The paths repeat each other: they lie only {neighbours['variety']:.0%} as far apart "
            "as real ones."
        )
    return faults


def _curves(channels: Channels, changes: np.ndarray, real: np.ndarray) -> list[Curve]:
    drawn = []
    for c in range(min(len(channels.names), _DRAWN_CHANNELS)):
        prefix, unit = channels.prefix(c), channels.unit(c)
        moves, real_moves = np.diff(changes[:, :, c]), np.diff(real[:, :, c])
        signed, unsigned = map(series.standardised_together, (moves, np.abs(moves)))
        ends = changes[:, -1:, c], real[:, -1:, c]
        drawn += [
            curves.distribution(f"{prefix}One-step returns", f"return ({unit})", moves, real_moves),
            curves.distribution(f"{prefix}Change over the path", f"change ({unit})", *ends),
            curves.tail(f"{prefix}Tails", f"absolute return ({unit})", moves, real_moves),
            *curves.memory_curves(signed, unsigned, "step", prefix),
        ]
    return drawn


def _examples(changes: np.ndarray) -> np.ndarray:
    return changes[:: max(1, len(changes) // _EXAMPLES), :, 0][:_EXAMPLES]
