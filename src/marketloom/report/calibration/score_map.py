"""The heat map of a calibration's score."""

import numpy as np

from marketloom.core.words import number
from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Cells, Chart, Colour, Line, floats
from marketloom.report.layout.page import Saved

_PINS: dict[str, tuple[Colour, str]] = {
    "parameters": ("amber", "estimate"),
    "truth": ("real", "truth"),
}
_SCORE = "score above the best cell"


def score_map(result: Saved) -> list[Chart]:
    """The score over the first two parameters, or along the only one; nothing if all failed."""
    landscape = result["landscape"]
    tried = dict(zip(landscape["names"], landscape["values"], strict=True))
    scores = floats(landscape["scores"])
    if np.isnan(scores).all():
        return []
    axes = [Axis(name, ticks=dict(enumerate(map(number, own)))) for name, own in tried.items()]
    marks: list[Line] = []
    for key in (key for key in _PINS if key in result):
        x, y, *_ = *([_place(result[key][name], own)] for name, own in tried.items()), [0]
        marks.append(Line(x, y, *_PINS[key], style="dots" if marks else "pins"))

    caption = "Lower is better, and the lowest is zero."
    if np.isnan(scores).any():
        caption += " The model failed in the grey cells."
    if len(result["parameters"]) > len(tried):
        on_grid = result["search"]["method"] == "grid"
        others = "at their best for each cell" if on_grid else "held at the estimate"
        caption += f" The other parameters are {others}."
    if len(axes) == 1:
        marks.insert(0, Line(range(len(scores)), scores, "simulated"))
        return [Chart("The score", marks, axes[0], Axis(_SCORE), caption, wide=True)]
    return [Chart("The score", marks, axes[0], axes[1], caption, True, 300, _cells(scores))]


def _cells(scores: np.ndarray) -> Cells:
    # Scores soar far from the best fit, and on an even scale would hide the valley.
    palest = scores[scores > 0].min(initial=max(np.nanmax(scores), 1e-12)) / 2
    return Cells(scores.clip(min=palest), Axis(_SCORE, "log"))


def _place(value: float, values: list[float]) -> float:
    """Where a value falls among the cells, which are drawn evenly spaced."""
    scale = np.log if values[0] > 0 else np.asarray
    return float(np.interp(scale(value), scale(values), range(len(values))))
