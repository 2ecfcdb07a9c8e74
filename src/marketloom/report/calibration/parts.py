"""The page and summary of symbols or periods that were calibrated apart."""

import numpy as np

from marketloom.core.words import number
from marketloom.report.calibration.whole import span
from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Chart, Line, segments
from marketloom.report.layout.page import Page, Saved, Section, Table, Verdict

_ROW_PIXELS = 24


def parts_page(result: Saved) -> Page:
    parts, by = result["parts"], result["by"]
    charts = [_interval_chart(parts, name) for name in _names(parts)]
    verdict = Verdict(
        _headline(result["differing"]), "warn" if _misfits(parts) else "plain", lead=_lead(parts)
    )
    subtitle = f"{len(parts)} calibrations; each has its own folder, with a full report"
    sections = [Section("Parameters", [_table(result), *charts])]
    return Page(f"Calibration by {by}", subtitle, verdict, sections)


def parts_summary(result: Saved) -> str:
    table = _table(result)
    words = [_headline(result["differing"]), *_lead(result["parts"])]
    return "\n".join([*words, "", *table.lines(), table.caption])


def _names(parts: Saved) -> list[str]:
    return list(dict.fromkeys(name for part in parts.values() for name in part["parameters"]))


def _misfits(parts: Saved) -> list[str]:
    return [label for label, part in parts.items() if not part["findings"]["fits"]]


def _headline(differing: list[str]) -> str:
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
    own = {label: part for label, part in parts.items() if name in part["parameters"]}
    rows = -np.arange(len(own))
    lows, highs = np.transpose([part["intervals"][name] for part in own.values()])
    estimates = [part["parameters"][name] for part in own.values()]
    marks = [
        segments((lows, highs), (rows, rows), "simulated"),
        Line(estimates, rows, "simulated", style="dots"),
    ]
    x, y = Axis("estimate and 90% interval"), Axis.of_rows(list(own))
    return Chart(name, marks, x, y, height=_ROW_PIXELS * len(own))
