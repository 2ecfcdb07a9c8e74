"""The heat map of a calibration's score."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.core.words import number
from marketloom.report.layout.charts import ALERT, REAL, SIMULATED, Chart, chart
from marketloom.report.realism.curves import floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS: dict[str, dict[str, Any]] = {
    "parameters": {"marker": "o", "color": ALERT, "markerfacecolor": "none"},
    "truth": {"marker": "+", "color": REAL},
}


def score_map(result: Mapping[str, Any]) -> list[Chart]:
    """The score over the first two parameters, or along the only one; nothing if all failed."""
    names, values = result["landscape"]["names"], result["landscape"]["values"]
    scores = floats(result["landscape"]["scores"])
    if np.isnan(scores).all():
        return []

    def draw(axes: Axes) -> None:
        if len(names) == 1:
            axes.plot(scores, color=SIMULATED, marker=".")
        else:
            _cells(axes, scores.T)
            axes.set_yticks(range(len(values[1])), map(number, values[1]))
        axes.set_xticks(range(len(values[0])), map(number, values[0]))
        for key in (key for key in _MARKERS if key in result):
            places = [
                _place(result[key][name], own) for name, own in zip(names, values, strict=True)
            ]
            axes.plot(*[*places, 0][:2], linestyle="", markersize=11, mew=2, **_MARKERS[key])

    caption = "Lower is better, and the lowest is zero. The ring marks the estimate"
    caption += " and the cross the truth." if "truth" in result else "."
    if np.isnan(scores).any():
        caption += " The model failed in the blank cells."
    if len(result["parameters"]) > len(names):
        on_grid = result["search"]["method"] == "grid"
        others = "at their best for each cell" if on_grid else "held at the estimate"
        caption += f" The other parameters are {others}."
    y = names[1] if names[1:] else "score"
    return [chart("The score", draw, x=names[0], y=y, caption=caption, wide=True, height=4.4)]


def _cells(axes: Axes, scores: np.ndarray) -> None:
    from matplotlib.colors import SymLogNorm

    # Scores soar far from the best fit, and on an even scale would hide the valley.
    positive = scores[scores > 0]
    norm = SymLogNorm(positive.min() if len(positive) else 1, vmin=0)
    rows, columns = map(np.arange, scores.shape)
    mesh = axes.pcolormesh(columns, rows, scores, cmap="Blues", norm=norm)
    ticks = [0, *np.geomspace(norm.linthresh, max(np.nanmax(scores), norm.linthresh), 4)]
    bar = axes.figure.colorbar(mesh, label="score above the best cell")
    bar.set_ticks(ticks, labels=[number(float(tick), 2) for tick in ticks])
    bar.minorticks_off()


def _place(value: float, values: list[float]) -> float:
    """Where a value falls among the cells, which are drawn evenly spaced."""
    scale = np.log if values[0] > 0 else np.asarray
    return float(np.interp(scale(value), scale(values), range(len(values))))
