"""Judge conditional generation by what happened next.

For draws X and outcome y, CRPS = E|X - y| - E|X - X'| / 2, estimated without bias so that models
with different numbers of draws compare fairly. Band edges are order statistics at p (n + 1), which
a further draw of the same law falls below with probability p.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.realism.paths.baselines import check_baselines
from marketloom.realism.paths.facts import Channels
from marketloom.realism.statistics import dependence, series

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MIN_DRAWS = 20
_FANS = 4
_COVERAGE, _COVERAGE_SLACK = 0.9, 0.03


def compare_forecasts(
    outcomes: Paths,
    draws: np.ndarray | Paths,
    *,
    baselines: Mapping[str, np.ndarray | Paths] | None = None,
    history: Paths | None = None,
) -> dict[str, Any]:
    """Band coverage, CRPS and fan charts, with a verdict in plain words.

    Args:
        outcomes: what followed each case, in order of time. The first point is the last one seen.
        draws: the model's continuations as (case, draw, point, channel), with that same first
            point; or `Paths`, to use the same unconditional draws for every case.
        baselines: other models' draws, by name.
        history: what came before each case, ending at its first point. It is only drawn.
    """
    channels = Channels.of(outcomes)
    actual = channels.changes(outcomes.values)[:, 1:]
    block = dependence.blocks(outcomes)
    # Each channel counts alike, whatever its units.
    weights = series.ratio(np.ones(1), np.abs(actual).mean(axis=(0, 1)))
    scores, quantiles, rows = {}, {}, {}
    for name, given in {"simulated": draws, **check_baselines(baselines)}.items():
        crps, quantiles[name] = _scored(channels, actual, given, name)
        scores[name] = (crps * weights).mean(axis=(1, 2))
        low, lower, _, upper, high = quantiles[name]
        inside = [(a <= actual) & (actual <= b) for a, b in ((lower, upper), (low, high))]
        excess = (scores[name] - scores["simulated"]) / scores["simulated"].mean()
        rows[name] = {
            "crps": crps.mean(axis=(0, 1)),
            "crps_excess": excess.mean(),
            "crps_margin": dependence.margin(excess, block),
            "coverage_50": inside[0].mean(),
            "coverage_90": inside[1].mean(),
            "coverage_margin": dependence.margin(inside[1].mean(axis=(1, 2)), block),
            "coverage_by_step": inside[1].mean(axis=(0, 2)),
        }
    cases = np.unique(np.linspace(0, len(outcomes) - 1, _FANS).astype(int))
    return {
        "cases": len(outcomes),
        "channels": channels.names,
        "units": [channels.unit(c) for c in range(len(channels.names))],
        "models": rows,
        "verdict": _verdict(rows),
        "fans": [_fan(channels, outcomes, history, quantiles["simulated"], c) for c in cases],
    }


def continuations(model: Any, history: Paths, count: int, seed: int) -> np.ndarray:
    """`count` paths of `model.given(past)` for each past, as (case, draw, point, channel)."""
    draws = []
    with progress("Forecasting", len(history)) as advance:
        for case in range(len(history)):
            draws.append(model.given(history[[case]]).sample(count, seed=seed, start=case * count))
            advance()
    return np.stack([paths.values for paths in draws])


def pooled_draws(draws: np.ndarray, count: int, channels: tuple[str, ...]) -> Paths:
    """About `count` of the draws, for `compare_paths`. Those of one past stay together."""
    kept = draws[:, : max(1, count // len(draws))].reshape(-1, *draws.shape[2:])
    return Paths(kept, np.arange(kept.shape[1]), channels)


def crps_of(ordered: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The CRPS of each of the (case, ...) `actual` values, from draws sorted on one more axis."""
    count = ordered.shape[-1]
    half_spread = ordered @ (2 * np.arange(count) + 1 - count) / (count * (count - 1))
    each = np.broadcast_to(ordered, (*actual.shape, count))
    miss = np.array([np.abs(x - y[..., None]).mean(-1) for x, y in zip(each, actual, strict=True)])
    return miss - half_spread


def _scored(
    channels: Channels, actual: np.ndarray, given: np.ndarray | Paths, name: str
) -> tuple[np.ndarray, np.ndarray]:
    """CRPS as (case, step, channel), and the quantiles as (quantile, case, step, channel)."""
    if isinstance(given, Paths):
        values, cases = channels.matching(given, name).values[None], 1
    else:
        values, cases = np.asarray(given, dtype=float), len(actual)
    wanted = (cases, channels.points, len(channels.names))
    if values.ndim != 4 or (len(values), *values.shape[2:]) != wanted:
        raise DataError(
            f"the {name} draws must have shape ({len(actual)} cases, draws, {wanted[1]} points, "
            f"{wanted[2]} channels), not {values.shape}"
        )
    count = values.shape[1]
    if count < _MIN_DRAWS or not np.isfinite(values).all():
        raise DataError(f"a 90% band needs {_MIN_DRAWS} or more {name} draws a case, all finite")
    ordered = np.sort(np.moveaxis(channels.changes(values)[:, :, 1:], 1, -1), axis=-1)
    quantiles = np.quantile(ordered, _QUANTILES, axis=-1, method="weibull")
    return crps_of(ordered, actual), np.broadcast_to(quantiles, (len(_QUANTILES), *actual.shape))


def _verdict(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    model = rows["simulated"]
    gap = model["coverage_90"] - _COVERAGE
    calibrated = not abs(gap) > np.maximum(model["coverage_margin"], _COVERAGE_SLACK)
    words = "as it should" if calibrated else f"so it is too {'wide' if gap > 0 else 'narrow'}"
    points = [f"The 90% band held {model['coverage_90']:.1%} of what happened next, {words}."]
    winners = []
    for name, row in rows.items():
        if name == "simulated":
            continue
        excess = row["crps_excess"]
        size = f"the baseline's CRPS is {abs(excess):.1%} {'higher' if excess > 0 else 'lower'}"
        if not abs(excess) > row["crps_margin"]:
            points.append(f"The model forecasts about as well as {name}: {size}, within noise.")
        elif excess > 0:
            points.append(f"The model forecasts better than {name}: {size}.")
        else:
            winners.append(name)
            points.append(f"The model forecasts worse than {name}: {size}.")
    return {"calibrated": bool(calibrated), "winners": winners, "points": points}


def _fan(
    channels: Channels, outcomes: Paths, history: Paths | None, quantiles: np.ndarray, case: int
) -> dict[str, Any]:
    """The first channel of one case, in the data's units."""
    name, start = channels.names[0], outcomes.values[case, 0, 0]
    change = np.pad(quantiles[:, case, :, 0], ((0, 0), (1, 0)))
    return {
        "start": None
        if outcomes.dates is None
        else outcomes[[case]].stamps()[0, 0].astype("M8[m]"),
        "history": [start] if history is None else history.channel(name)[case],
        "outcome": outcomes.channel(name)[case],
        "quantiles": start * np.exp(change / 100) if channels.positive[0] else start + change,
    }
