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
    found: dict[tuple[str, str], float] = {}
    signed = []
    for c in range(len(channels.names)):
        unit, ends, moves = channels.unit(c), changes[:, -1, c], np.diff(changes[:, :, c])
        own = {
            ("Volatility", f"{unit} a step"): moves.std(),
            ("Standard deviation at the end", unit): ends.std(),
        }
        signed.append(series.standardised_together(moves))
        own |= _shape_and_memory(signed[c])
        for span, gains, level in (("one step", moves, 0.99), ("whole path", ends, 0.95)):
            edge = np.quantile(gains, 1 - level)
            own[f"Value at risk, {level:.0%}, {span}", unit] = -edge
            own[f"Expected shortfall, {level:.0%}, {span}", unit] = -gains[gains <= edge].mean()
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


def _shape_and_memory(signed: np.ndarray) -> dict[tuple[str, str], float]:
    kurtosis = float(series.kurtosis(signed.ravel()))
    squared = series.standardised_together(signed**2)
    pairs = {
        "Return with the next": (signed, signed),
        "Clustering: squared return with the next": (squared, squared),
        "Leverage: return with the next squared": (signed, squared),
    }
    memory = {(name, "correlation"): series.lagged(*pair, 1).mean() for name, pair in pairs.items()}
    return {("Kurtosis of returns", "3 if normal"): kurtosis} | memory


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
