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

from dataclasses import replace

from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Chart, Colour, curve
from marketloom.report.layout.page import Block, Page, Saved, Section, Table
from marketloom.report.realism.evaluation import evaluation_page, evaluation_summary

fit_summary = evaluation_summary


def fit_page(result: Saved) -> Page:
    page, fitting = evaluation_page(result), _fitting(result)
    return (
        replace(page, sections=[*page.sections, Section("The fit", fitting)]) if fitting else page
    )


def _fitting(result: Saved) -> list[Block]:
    blocks: list[Block] = []
    if result.get("losses"):
        lines = []
        for name, losses in result["losses"].items():
            colour: Colour = "muted" if name == "training" else "simulated"
            lines += curve(losses["step"], losses["loss"], colour, name)
        kept = result.get("best_step")
        caption = "" if kept is None else f"The weights of step {kept:,} were kept."
        x = Axis("training step", "whole", rule=kept)
        blocks.append(Chart("Losses", lines, x, Axis("loss"), caption, wide=True))
    for key, header in (("parameters", "Parameter"), ("settings", "Setting")):
        if result.get(key):
            rows = [[n, v if type(v) is float else str(v)] for n, v in result[key].items()]
            blocks.append(Table([header, "Value"], rows))
    return blocks
