"""Rank a model against baselines, by each one's mean gap from the real paths in yardsticks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.realism.statistics import marginals, series

_WORST_ERROR = 5.0
_TIE = 0.1
_FINEST_KS_YARDSTICK = 0.002


def check_baselines[Draws](baselines: Mapping[str, Draws] | None) -> dict[str, Draws]:
    if {"real", "simulated", "training"} & set(baselines or {}):
        raise SettingError("a baseline cannot be named real, simulated or training; rename it")
    return dict(baselines or {})


def mean_error(
    measures: Sequence[Mapping[str, Any]], distances: Sequence[Mapping[str, Any]], side: str
) -> float:
    """Each gap is capped, so that no one measure decides."""
    gaps = [(row["values"][side] - row["values"]["real"], row["yardstick"]) for row in measures]
    # The marginals move together, so they count once.
    means = np.mean([(row["values"][side], row["yardstick"]) for row in distances], axis=0)
    gaps.append(tuple(np.maximum(means - marginals.FLOOR, (0, _FINEST_KS_YARDSTICK))))
    gap, yardstick = np.transpose(gaps)
    return float(series.ratio(np.abs(gap), yardstick).clip(max=_WORST_ERROR).mean())


def winners(errors: Mapping[str, float], baselines: Sequence[str]) -> list[str]:
    """The baselines that beat the model."""
    return [name for name in baselines if errors[name] < errors["simulated"] - _TIE]


def standing(errors: Mapping[str, float], baselines: Sequence[str]) -> str | None:
    """How the model ranks, in a sentence."""
    if not baselines or np.isnan(errors["simulated"]):
        return None
    scores = ", ".join(f"{name} {errors[name]:.2f}" for name in baselines)
    if better := winners(errors, baselines):
        words = f"A baseline wins: {' and '.join(better)} came closer to the real paths"
    elif all(errors["simulated"] < errors[name] - _TIE for name in baselines):
        words = "The model beats every baseline"
    else:
        words = "The model is level with the best baseline"
    return f"{words} (mean error in yardsticks: model {errors['simulated']:.2f}, {scores})."
