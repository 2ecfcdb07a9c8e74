"""A search, its intervals, and a last check against the starting point."""

import math
from dataclasses import dataclass

import numpy as np

from marketloom.calibration.search.evolution import evolve
from marketloom.calibration.search.grid import FEWEST_DAYS, Grid, grid_axes, scan
from marketloom.calibration.search.polish import polish, whole_best
from marketloom.calibration.space import Space, Values
from marketloom.calibration.split import LEVEL, resampled_weights
from marketloom.calibration.trials import BATCH, Trials
from marketloom.core.checks import check_whole
from marketloom.core.errors import SettingError
from marketloom.core.progress import progress

SEARCHES = ("cma", "grid")
BUDGET = 3000
LEAST_BUDGET = 200

_SHARES = {"evolve": 0.25, "polish": 0.67, "check": 0.08}
_RESAMPLES = 200
_FEWEST_REPEATS = 3
_TAILS = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]


@dataclass(frozen=True)
class Estimate:
    """The best `point` of a space, with (low then high, parameter) `bounds` of its 90% intervals.

    Attributes:
        gain: how much lower it scores than the starting point on fresh seeds; zero if it is that.
        grid: the scores of a grid search.
    """

    space: Space
    point: np.ndarray
    bounds: np.ndarray
    gain: float | None = None
    grid: Grid | None = None

    @property
    def values(self) -> Values:
        return self.space.values(self.point)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        low, high = map(self.space.values, self.bounds)
        return {name: (low[name], high[name]) for name in low}


def check_search(search: str, budget: int) -> None:
    if search not in SEARCHES:
        raise SettingError(f"search must be one of {', '.join(SEARCHES)}, not {search!r}")
    check_whole("budget", budget, LEAST_BUDGET, 30_000)


def estimate(
    trials: Trials, start: Values | None = None, *, search: str = "cma", budget: int = BUDGET
) -> Estimate:
    """Search with about `budget` simulated days. A large grid takes what it needs."""
    check_search(search, budget)
    if search == "grid":
        return _on_grid(trials, budget)
    for name in (p.name for p in trials.space.parameters if p.choices):
        raise SettingError(f"a list of values for {name} needs --search grid; or give LOW:HIGH")
    first = trials.space.point(start or {})
    days = {step: int(share * budget) for step, share in _SHARES.items()}
    with progress("Calibrating", budget) as trials.advance:
        surrogate = polish(trials, *evolve(trials, first, days["evolve"]), days["polish"])
        weights = resampled_weights(trials.real, _RESAMPLES, trials.random)
        resampled = surrogate.resampled(weights, trials.random)
        best = whole_best(surrogate, trials.space)
        point, gain = _no_worse(trials, best, first, days["check"] // 2)
    low, high = np.quantile(resampled, _TAILS, axis=0)
    bounds = np.array([np.minimum(low, point), np.maximum(high, point)])
    return Estimate(trials.space, point, bounds, gain)


def _on_grid(trials: Trials, budget: int) -> Estimate:
    axes = grid_axes(trials.space)
    count = math.prod(map(len, axes))
    days = min(max(budget // count, FEWEST_DAYS), 256)
    with progress("Calibrating", count * days) as trials.advance:
        scanned = scan(trials, axes, days)
    point = scanned.best(np.ones((1, len(trials.real))))[0]
    resampled = scanned.best(resampled_weights(trials.real, _RESAMPLES, trials.random))
    low, high = np.quantile(resampled, _TAILS, axis=0, method="nearest")
    bounds = scanned.bounds(np.minimum(low, point), np.maximum(high, point))
    return Estimate(trials.space, point, bounds, grid=scanned)


def _no_worse(
    trials: Trials, found: np.ndarray, start: np.ndarray, days: int
) -> tuple[np.ndarray, float | None]:
    """Whichever of the two scores lower on fresh seeds, and by how much it beats the start."""
    repeats = max(days // BATCH, _FEWEST_REPEATS)
    scores = trials.scores(np.array([found, start]), BATCH, repeats).mean(axis=1).reshape(-1, 2)
    works = np.isfinite(scores)
    if not works.any():
        raise trials.none_worked()
    if not works.all(axis=1).any():
        return (found, None) if works[:, 0].any() else (start, 0.0)
    gain = float(np.nanmean(scores[:, 1] - scores[:, 0]))
    return (found, gain) if gain > 0 else (start, 0.0)
