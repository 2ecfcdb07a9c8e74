"""Compare generated paths with real ones, beside baselines."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from marketloom.core.checks import check_seed
from marketloom.core.paths import Paths
from marketloom.core.words import count_of, date_span
from marketloom.realism.assessment import assess
from marketloom.realism.paths.baselines import check_baselines, mean_error, standing, winners
from marketloom.realism.paths.facts import Channels
from marketloom.realism.paths.measures import path_measures, risk_faults
from marketloom.realism.statistics import curves, dependence, marginals, series
from marketloom.realism.statistics.curves import Curve
from marketloom.realism.statistics.neighbours import neighbour_check, neighbour_faults
from marketloom.realism.verdict import verdict

_DRAWN_CHANNELS = 3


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
    sides = {side: channels.matching(paths, side) for side, paths in sides.items()}
    changes = {side: channels.changes(paths.values) for side, paths in sides.items()}
    tested = {side: paths for side, paths in sides.items() if side not in baselines}
    assessment = assess(channels.facts, channels.described(), tested, seed)
    block = dependence.blocks(real)
    measures = curves.pooled_measures(partial(path_measures, channels), changes, block, seed)
    distances = _marginals(channels, changes, block, seed)
    neighbours = neighbour_check(changes.get("training", changes["real"]), changes["simulated"])
    errors = {name: mean_error(measures, distances, name) for name in sides if name != "real"}

    few = {side: rows[curves.thinned(len(rows))] for side, rows in changes.items()}
    drawn = {s: _curves(channels, rows, few["real"]) for s, rows in few.items() if s != "training"}
    faults = neighbour_faults(neighbours, "path") + risk_faults(
        channels, measures, changes["simulated"], assessment["independent"], seed
    )
    steps = np.arange(channels.points)
    return assessment | {
        "kind": "paths",
        "verdict": verdict(assessment, "path", faults)
        | {"baselines": standing(errors, list(baselines))},
        "description": f"{count_of(len(real), 'real path')} of {channels.points:,} points"
        + date_span(real.dates),
        "measures": measures,
        "distances": distances,
        "distance_floor": marginals.FLOOR,
        "neighbours": neighbours,
        "errors": errors,
        "winners": winners(errors, list(baselines)),
        "curves": curves.overlay(drawn, dependence.blocks(real[curves.thinned(len(real))])),
        "examples": {
            side: curves.examples(steps, changes[side][:, :, 0]) for side in ("real", "simulated")
        },
        "examples_label": f"{channels.prefix(0)}change ({channels.unit(0)})",
    }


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
