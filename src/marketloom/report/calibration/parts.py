"""The page and summary of symbols or periods that were calibrated apart."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.core.words import number
from marketloom.report.calibration.whole import aligned, span
from marketloom.report.layout.charts import SIMULATED, Chart, chart
from marketloom.report.layout.page import Page, Section, Table, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Saved = Mapping[str, Any]


def parts_page(result: Saved) -> Page:
    parts, by = result["parts"], result["by"]
    charts = [_interval_chart(parts, name) for name in _names(parts)]
    verdict = Verdict(_headline(parts), "warn" if _misfits(parts) else "plain", lead=_lead(parts))
    subtitle = f"{len(parts)} calibrations; each has its own folder, with a full report"
    sections = [Section("Parameters", [_table(result), *charts])]
    return Page(f"Calibration by {by}", subtitle, verdict, sections)


def parts_summary(result: Saved) -> str:
    table = _table(result)
    rows = [list(map(number, row)) for row in [table.header, *table.rows]]
    words = [_headline(result["parts"]), *_lead(result["parts"])]
    return "\n".join([*words, "", aligned(rows), table.caption])


def _names(parts: Saved) -> list[str]:
    return list(dict.fromkeys(name for part in parts.values() for name in part["parameters"]))


def _having(parts: Saved, name: str) -> dict[str, Saved]:
    return {label: part for label, part in parts.items() if name in part["parameters"]}


def _misfits(parts: Saved) -> list[str]:
    return [label for label, part in parts.items() if not part["findings"]["fits"]]


def _headline(parts: Saved) -> str:
    differing = []
    for name in _names(parts):
        lows, highs = zip(
            *(p["intervals"][name] for p in _having(parts, name).values()), strict=True
        )
        differing += [name] * (max(lows) > min(highs))
    if not differing:
        return "No parameter differs by more than its intervals."
    return f"These differ by more than their intervals: {', '.join(differing)}."


def _lead(parts: Saved) -> list[str]:
    if not (misfits := _misfits(parts)):
        return []
    return [
        f"Nothing in the range fits {', '.join(misfits)}, so those parameters are the closest "
        "that this model comes, not facts about the market."
    ]


def _table(result: Saved) -> Table:
    parts = result["parts"]
    names = _names(parts)
    agents = [name for name in names if name.endswith(".count")]
    header = [result["by"].capitalize(), "Days", *names]
    rows = [
        [label, sum(part["days"].values()), *(_cell(part, name) for name in names)]
        for label, part in parts.items()
    ]
    caption = "In brackets: the 90% interval. ? is not pinned down; ! is at the edge of its range."
    if len(agents) > 1:
        header.append("Mix")
        caption += f" Mix: {' : '.join(n.removesuffix('.count') for n in agents)} agents, in %."
        for row, part in zip(rows, parts.values(), strict=True):
            counts = np.array([part["parameters"].get(name, 0) for name in agents])
            row.append(" : ".join(f"{100 * n / max(counts.sum(), 1):.0f}" for n in counts))
    return Table(header, rows, caption)


def _cell(part: Saved, name: str) -> str | None:
    if name not in part["parameters"]:
        return None
    findings = part["findings"]
    flags = "?" * (name in findings["not_pinned_down"]) + "!" * (name in findings["at_edge"])
    return f"{number(part['parameters'][name])}{flags} ({span(part['intervals'][name])})"


def _interval_chart(parts: Saved, name: str) -> Chart:
    own = _having(parts, name)

    def draw(axes: Axes) -> None:
        rows = range(len(own))
        lows, highs = np.transpose([p["intervals"][name] for p in own.values()])
        axes.hlines(rows, lows, highs, SIMULATED)
        axes.plot([p["parameters"][name] for p in own.values()], rows, "o", color=SIMULATED)
        axes.set_yticks(rows, list(own))
        axes.set_ylim(len(own) - 0.5, -0.5)

    return chart(name, draw, x="estimate and 90% interval", height=1 + 0.25 * len(own))
