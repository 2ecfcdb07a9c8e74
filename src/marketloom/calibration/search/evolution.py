"""CMA-ES (Hansen, 2016) over the whole range. It finds the neighbourhood of the best fit."""

import warnings

import numpy as np
lazy import cma

from marketloom.calibration.trials import Trials

_DAYS = 3
_FIRST_STEP = 0.2


def evolve(trials: Trials, start: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the last good candidates, after about `budget` simulated days.

    A generation shares its random numbers, so it is ranked fairly; the next draws new ones, so the
    search cannot fit their luck.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
    width = len(start)
    options = {
        "bounds": [0, 1],
        "popsize": 8 + width,
        "randn": lambda *shape: trials.random.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }
    # The library needs two dimensions or more, so a lone parameter gets an idle partner.
    search = cma.CMAEvolutionStrategy(np.resize(start, max(width, 2)), _FIRST_STEP, options)
    best = []
    for generation in range(max(budget // (_DAYS * search.popsize), 2)):
        asked = search.ask()
        points = np.array(asked)[:, :width]
        scores = trials.scores(points, _DAYS).mean(axis=1)
        works = np.isfinite(scores)
        if works.any():
            best.append(points[np.argsort(scores)[: min(works.sum(), len(points) // 2)]])
            search.tell(asked, np.where(works, scores, scores[works].max() + 1).tolist())
        elif generation > 2 and not best:
            break
    if not best:
        raise trials.none_worked()
    recent = np.concatenate(best[-3:])
    centre = np.concatenate(best[-2:]).mean(axis=0)
    return centre, (recent - centre).T @ (recent - centre) / len(recent)
