"""The score over the first two parameters, for the heat map."""

from typing import Any

import numpy as np

from marketloom.calibration.search import grid
from marketloom.calibration.search.estimate import Estimate
from marketloom.calibration.trials import Trials
from marketloom.core.progress import progress

_POINTS = 7
_DAYS = 8


def landscape(trials: Trials, estimate: Estimate) -> dict[str, Any]:
    """Scores less the lowest, over the `values` of one or two `names`.

    After a grid search each cell shows its best over the other parameters. Otherwise they are held
    at the estimate.
    """
    shown = estimate.space.parameters[:2]
    scanned = estimate.grid
    if scanned is None:
        places = np.linspace(0, 1, _POINTS)
        axes = [np.unique(p.unit(np.array([p.value(u) for u in places]))) for p in shown]
        axes += [np.array([place]) for place in estimate.point[2:]]
        with progress("Mapping the score", _DAYS * len(grid.cells(axes))) as trials.advance:
            scores = trials.scores(grid.cells(axes), _DAYS)
        scanned = grid.Grid(axes, scores.reshape(*map(len, axes), -1))
    scores = scanned.scores.mean(axis=-1)
    scores = np.fmin.reduce(scores.reshape(*scores.shape[: len(shown)], -1), axis=-1)
    return {
        "names": [p.name for p in shown],
        "values": [
            [p.value(u) for u in axis] for p, axis in zip(shown, scanned.axes, strict=False)
        ],
        "scores": scores - np.fmin.reduce(scores, axis=None),
    }
