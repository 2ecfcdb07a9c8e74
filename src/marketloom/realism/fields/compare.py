"""Compare generated fields, such as order books, with real ones.

The paper's map holds the mean KS distance of 128 against 128 windows at each time and position.
Sampling noise and the market's own drift keep it above zero, so it stands beside the same map for
other real windows: the training ones or, without them, one half of the real ones against the other.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.core.words import number
from marketloom.realism.fields.measures import across_positions, field_measures, imbalance, memory
from marketloom.realism.paths.forecasts import crps_of
from marketloom.realism.statistics import dependence
from marketloom.realism.statistics.marginals import batch_ks

_KS_SLACK, _GROSS_KS = 0.03, 0.09
_REPEATS, _MOST_TIMES, _EXAMPLES = 100, 32, 3
_HALVED_VALUES = 250_000
_SLACK, _YARDSTICKS, _FEWEST_WINDOWS = 0.15, 1.5, 8
_SIZE_WITHOUT_UNITS = 0.5
_CRPS_SLACK = 0.02
_FAULTS_TO_FAIL = 3
_HEADLINES = {
    "pass": "The simulated {} match the real ones, as far as these checks show.",
    "close": "The simulated {} are close to the real ones, but not on every measure.",
    "fail": "The simulated {} differ clearly from the real ones.",
    "unknown": "There are too few real {} for a verdict; the measurements follow.",
}


def compare_fields(
    real: Paths,
    generated: Paths,
    *,
    training: Paths | None = None,
    outcomes: Paths | None = None,
    forecasts: Mapping[str, np.ndarray] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """The KS map, profiles, correlations and forecast errors, with a verdict.

    Args:
        real: windows that the model never saw, in order of time.
        generated: windows that were not started from those.
        outcomes: real windows that were forecast from their first field.
        forecasts: (case, draw, time, position) draws for them by model, `simulated` first.
    """
    grid, block = Grid.of(real.channels), dependence.blocks(real)
    sides = {"real": real.values, "simulated": generated.values}
    sides |= {} if training is None else {"training": training.values}
    found = {
        "name": grid.name,
        "book": grid.book,
        "positions": grid.positions,
        "independent": dependence.independent_count(real),
        "ks": _ks(sides, seed),
        "measures": _measures(sides, grid.book, block, seed),
        "profile": {side: values.mean(axis=(0, 1)) for side, values in sides.items()},
        "deviation": {side: values.std(axis=(0, 1)) for side, values in sides.items()},
        "memory": {side: memory(values) for side, values in sides.items()},
        "correlation": {side: across_positions(sides[side]) for side in ("real", "simulated")},
        "examples": {side: _examples(sides[side]) for side in ("real", "simulated")},
        "imbalance": _imbalance(sides) if grid.book else None,
        "crps": None if outcomes is None or not forecasts else _crps(outcomes, forecasts),
    }
    return found | {"verdict": _verdict(found)}


def _ks(sides: Mapping[str, np.ndarray], seed: int) -> dict[str, Any]:
    real = sides["real"]
    times = np.unique(np.linspace(0, real.shape[1] - 1, _MOST_TIMES).round().astype(int))

    def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = (each[:, times].reshape(len(each), -1) for each in (a, b))
        return batch_ks(a, b, seed, _REPEATS).reshape(len(times), -1)

    half = (len(real) + 1) // 2
    trained = "training" in sides
    ours = distances(real, sides["simulated"])
    theirs = distances(real, sides["training"]) if trained else distances(real[:half], real[-half:])
    return {
        "times": times,
        "map": ours,
        "mean": ours.mean(),
        "yardstick_map": theirs,
        "yardstick": theirs.mean(),
        "yardstick_name": "the training windows" if trained else "one half of the real windows",
    }


def _measures(
    sides: Mapping[str, np.ndarray], book: bool, block: np.ndarray, seed: int
) -> dict[str, dict[str, Any]]:
    measured = {side: field_measures(values, book) for side, values in sides.items()}
    # Thinned for speed, but never so far that a block loses all its windows.
    every = min(-(-sides["real"].size // _HALVED_VALUES), np.bincount(block).min())
    thinned, block = sides["real"][::every], block[::every]

    def gap(*halves: np.ndarray) -> np.ndarray:
        a, b = ([*field_measures(thinned[rows], book).values()] for rows in halves)
        return np.subtract(a, b)

    rows = {}
    yardsticks = dependence.between_halves(gap, block, seed)
    for name, yardstick in zip(measured["real"], yardsticks, strict=True):
        row = {side: each[name] for side, each in measured.items()}
        size = measured["real"]["standard deviation" if name == "mean" else name]
        size = _SIZE_WITHOUT_UNITS if name.startswith(("correlation", "share")) else size
        limit = np.maximum(_SLACK * size, _YARDSTICKS * yardstick)
        off = [abs(row["simulated"] - row[side]) > limit for side in row if side != "simulated"]
        state = "off" if all(off) else "market moved" if off[0] else "ok"
        rows[name] = row | {"yardstick": yardstick, "state": state}
    return rows


def _examples(values: np.ndarray) -> np.ndarray:
    picked = values[np.linspace(0, len(values) - 1, _EXAMPLES).astype(int)]
    return picked[:, :: -(-values.shape[1] // 128)]


def _imbalance(sides: Mapping[str, np.ndarray]) -> dict[str, Any]:
    edges = np.linspace(-1, 1, 26)
    lines = {side: np.histogram(imbalance(v), edges, density=True)[0] for side, v in sides.items()}
    return {"x": (edges[1:] + edges[:-1]) / 2, "lines": lines}


def _crps(outcomes: Paths, forecasts: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """In the data's units, over every time but the first. A frozen field is always a rival."""
    actual, block = outcomes.values[:, 1:], dependence.blocks(outcomes)
    errors = {
        name: crps_of(np.sort(np.moveaxis(draws[:, :, 1:], 1, -1)), actual).mean(axis=2)
        for name, draws in forecasts.items()
    }
    errors["no change"] = np.abs(actual - outcomes.values[:, :1]).mean(axis=2)
    return {
        name: {
            "crps": error.mean(),
            "by_step": error.mean(axis=0),
            "margin": dependence.margin((error - errors["simulated"]).mean(axis=1), block),
        }
        for name, error in errors.items()
    }


def _verdict(found: Mapping[str, Any]) -> dict[str, Any]:
    ks, crps = found["ks"], found["crps"] or {}
    wrong = [
        f"The {name} is {number(row['simulated'])}; the real one is {number(row['real'])}."
        for name, row in found["measures"].items()
        if row["state"] == "off"
    ]
    wrong += [
        f"It forecasts worse than {name}: CRPS {number(crps['simulated']['crps'])} against "
        f"{number(row['crps'])}."
        for name, row in crps.items()
        if crps["simulated"]["crps"] - row["crps"]
        > np.maximum(row["margin"], _CRPS_SLACK * row["crps"])
    ]
    grade = "fail" if len(wrong) >= _FAULTS_TO_FAIL else "close" if wrong else "pass"
    if (excess := ks["mean"] - ks["yardstick"]) > _KS_SLACK:
        grade = "fail" if excess > _GROSS_KS or grade == "fail" else "close"
        wrong.insert(
            0,
            f"The values' distributions are off: mean KS {ks['mean']:.3f}, where "
            f"{ks['yardstick_name']} get {ks['yardstick']:.3f}.",
        )
    if found["independent"] < _FEWEST_WINDOWS:
        grade = "unknown"
    headline = _HEADLINES[grade].format("books" if found["book"] else "fields")
    return {"grade": grade, "headline": headline, "wrong": wrong}
