"""Measures of all paths pooled: volatility, tails, memory, correlation and risk."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from marketloom.realism.paths.facts import Channels
from marketloom.realism.statistics import curves, dependence, series
from marketloom.realism.verdict import side_by_side

_RISK_TOLERANCE, _RISK_YARDSTICKS = 0.25, 2
_ENOUGH_FOR_TAILS = 1000


def path_measures(channels: Channels, changes: np.ndarray) -> dict[tuple[str, str], float]:
    """Each measure of (path, point, channel) changes, by name and unit."""
    moves = np.ascontiguousarray(np.diff(changes, axis=1).transpose(2, 0, 1))
    signed = series.standardised_together(moves)
    squared = series.standardised_together(signed**2)
    found: dict[tuple[str, str], float] = {}
    for c in range(len(moves)):
        unit, ends = channels.unit(c), changes[:, -1, c]
        own = {
            ("Volatility", f"{unit} a step"): moves[c].std(),
            ("Standard deviation at the end", unit): ends.std(),
            ("Kurtosis of returns", "3 if normal"): series.kurtosis(signed[c].ravel()),
            ("Return with the next", "correlation"): series.lagged(signed[c], signed[c], 1).mean(),
            ("Clustering: squared return with the next", "correlation"): series.lagged(
                squared[c], squared[c], 1
            ).mean(),
            ("Leverage: return with the next squared", "correlation"): series.lagged(
                signed[c], squared[c], 1
            ).mean(),
        }
        for span, losses, level in (("one step", -moves[c], 0.99), ("whole path", -ends, 0.95)):
            at_risk = np.quantile(losses, level)
            own[f"Value at risk, {level:.0%}, {span}", unit] = at_risk
            own[f"Expected shortfall, {level:.0%}, {span}", unit] = losses[losses >= at_risk].mean()
        found |= {(channels.prefix(c) + name, unit): value for (name, unit), value in own.items()}
    for pair, (a, b) in channels.pairs().items():
        found[f"Returns of {pair}", "correlation"] = series.mean_product(
            signed[a], signed[b]
        ).mean()
    return found


def risk_faults(
    channels: Channels,
    measures: list[dict[str, Any]],
    simulated: np.ndarray,
    independent: Mapping[str, int],
    seed: int,
) -> list[str]:
    """The worst expected shortfall, if far off. Rank tests cannot see a few wild paths."""
    enough = independent["real"] >= dependence.MAX_BLOCKS and len(simulated) >= _ENOUGH_FOR_TAILS
    if not enough or max(map(_excess, measures)) <= _RISK_TOLERANCE:
        return []
    # A short real sample that has met no crash understates its own noise. So the gap must also
    # exceed the noise of as short a sample of the model.
    block = np.arange(len(simulated)) * dependence.MAX_BLOCKS // len(simulated)
    own = curves.pooled_measures(partial(path_measures, channels), {"real": simulated}, block, seed)
    widening = np.sqrt(1 + independent["simulated"] / independent["real"])
    off = [
        row
        for row, model in zip(measures, own, strict=True)
        if _excess(row) > _RISK_TOLERANCE
        and abs(row["values"]["simulated"] - row["values"]["real"])
        > _RISK_YARDSTICKS * max(row["yardstick"], widening * model["yardstick"])
    ]
    return [_sentence(max(off, key=_excess))] if off else []


def _excess(row: Mapping[str, Any]) -> float:
    """How far an expected shortfall lies beyond both the real and the training data's."""
    values = row["values"]
    known = values["real"], values.get("training", values["real"])
    if "Expected shortfall" not in row["name"] or min(known) <= 0:
        return 0
    return max(values["simulated"] / max(known) - 1, 1 - values["simulated"] / min(known))


def _sentence(row: Mapping[str, Any]) -> str:
    values = row["values"]
    fault = "overstated" if values["simulated"] > values["real"] else "understated"
    return f"Risk is {fault}. {row['name']} ({row['unit']}): {side_by_side(values, row['unit'])}."
