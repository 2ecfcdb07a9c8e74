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

from marketloom.report.charts import MUTED, REAL, SIMULATED, chart
from marketloom.report.comparison import comparison_sections, comparison_summary, comparison_verdict
from marketloom.report.forecasts import forecast_section
from marketloom.report.lines import floats
from marketloom.report.page import Bullets, Page, Section, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def fit_page(result: Mapping[str, Any]) -> Page:
    verdict = comparison_verdict(result["comparison"])
    verdict = replace(verdict, lead=[*verdict.lead, *_forecast_points(result)])
    sections = [forecast_section(result["forecasts"])] if result.get("forecasts") else []
    sections += comparison_sections(result["comparison"])
    if fitting := _fitting(result):
        sections.append(Section("The fit", fitting))
    return Page(result["title"], result["subtitle"], verdict, sections)


def fit_summary(result: Mapping[str, Any]) -> str:
    return "\n".join([comparison_summary(result["comparison"]), *_forecast_points(result)])


def _forecast_points(result: Mapping[str, Any]) -> list[str]:
    return result["forecasts"]["verdict"]["points"] if result.get("forecasts") else []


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
    if result.get("notes"):
        blocks.append(Bullets(result["notes"]))
    return blocks
