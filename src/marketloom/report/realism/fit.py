"""The page and summary of `fit`.

The saved result holds:
    title, subtitle: text.
    comparison: from `realism.compare_paths`.
    forecasts (optional): from `realism.compare_forecasts`.
    losses (optional): {"training": {"step": [...], "loss": [...]}, "validation": the same}.
    best_step (optional): the step whose weights were kept.
    parameters, settings (optional): name to number or text.
    notes (optional): sentences on what was read and chosen.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from marketloom.report.layout.charts import MUTED, REAL, SIMULATED, chart
from marketloom.report.layout.page import Page, Section, Table
from marketloom.report.realism.curves import floats
from marketloom.report.realism.evaluation import evaluation_page, evaluation_summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


fit_summary = evaluation_summary


def fit_page(result: Mapping[str, Any]) -> Page:
    page, fitting = evaluation_page(result), _fitting(result)
    return (
        replace(page, sections=[*page.sections, Section("The fit", fitting)]) if fitting else page
    )


def _fitting(result: Mapping[str, Any]) -> list[Any]:
    def draw(axes: Axes) -> None:
        for name, curve in result["losses"].items():
            colour = MUTED if name == "training" else SIMULATED
            axes.plot(curve["step"], floats(curve["loss"]), color=colour, label=name)
        if result.get("best_step") is not None:
            axes.axvline(result["best_step"], color=REAL, linewidth=0.8, label="weights kept")

    blocks: list[Any] = []
    if result.get("losses"):
        blocks.append(chart("Losses", draw, x="training step", y="loss", wide=True))
    for key, header in (("parameters", "Parameter"), ("settings", "Setting")):
        if result.get(key):
            rows = [[n, v if type(v) is float else str(v)] for n, v in result[key].items()]
            blocks.append(Table([header, "Value"], rows))
    return blocks
