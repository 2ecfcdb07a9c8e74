"""From the neighbourhood of the best fit to the fit itself, by rounds of a local surrogate.

Each round moves a region to the surrogate's lowest point, and reshapes it to the scatter that
estimates from single days would have: wide enough for slopes to stand out from noise, narrow enough
to be nearly quadratic, and lying along any valley. Days still inside the region are used again.
"""

import numpy as np

from marketloom.calibration.search.surrogate import Region, Surrogate, term_count
from marketloom.calibration.space import Space
from marketloom.calibration.trials import Trials

_ROUNDS = (0.08, 0.08, 0.1, 0.1, 0.16, 0.48)
_CANDIDATES = 400
_FEWEST_DAYS = 3
_REACH = 2.0
_STRETCH = (0.25, 2.5)
_HALF_WIDTH = (0.002, 0.5)
_STILL_INSIDE = 1.25


def polish(trials: Trials, centre: np.ndarray, covariance: np.ndarray, budget: int) -> Surrogate:
    """The last round's surrogate, after about `budget` simulated days."""
    days, terms = max(_FEWEST_DAYS, budget // _CANDIDATES), term_count(len(centre))
    region = _region(trials, centre, _REACH**2 * covariance + 0.02**2 * np.eye(len(centre)))
    tried = []
    for share in _ROUNDS:
        count = max(int(share * budget / days), 2 * terms)
        design = region.points(_latin_square(count, len(centre), trials.random))
        tried.append(trials.features(trials.space.snapped(design), days))
        points, features = (np.concatenate(part) for part in zip(*tried, strict=True))
        near = np.abs(region.local(points)).max(axis=1, initial=0) <= _STILL_INSIDE
        near[len(points) - len(tried[-1][0]) :] = True
        if near.sum() < terms + 2:
            raise trials.none_worked()
        surrogate = Surrogate(trials.objective, region, points[near], features[near])
        region = _next_region(trials, surrogate)
    return surrogate


def whole_best(surrogate: Surrogate, space: Space) -> np.ndarray:
    """The lowest point that can be simulated.

    Whole numbers are rounded in turn, coarsest first, and the other parameters make up for each:
    one agent in fifty can move volume by more than it varies from day to day.
    """
    point, fixed = surrogate.best(), {}
    steps = space.steps(point)
    for index in np.argsort(-steps)[: np.count_nonzero(steps)]:
        fixed[int(index)] = space.snapped(point[None])[0, index]
        point = surrogate.best(fixed)
    return point


def _next_region(trials: Trials, surrogate: Surrogate) -> Region:
    region, best = surrogate.region, surrogate.best()
    variances, directions = np.linalg.eigh(surrogate.one_day_covariance())
    # Where the lowest point is at the region's rim there is further to go, so it must not shrink.
    travel = np.abs(region.local(best) @ directions)
    stretch = np.maximum(_REACH * np.sqrt(variances.clip(min=0)), 1.5 * travel).clip(*_STRETCH)
    axes = region.axes @ (directions * stretch)
    return _region(trials, best, axes @ axes.T)


def _region(trials: Trials, centre: np.ndarray, spread: np.ndarray) -> Region:
    squares, directions = np.linalg.eigh(spread + np.diag(trials.space.steps(centre) ** 2))
    return Region(centre, directions * np.sqrt(squares.clip(min=0)).clip(*_HALF_WIDTH))


def _latin_square(count: int, width: int, random: np.random.Generator) -> np.ndarray:
    levels = np.tile(np.linspace(-1, 1, count), (width, 1))
    return random.permuted(levels, axis=1).T
