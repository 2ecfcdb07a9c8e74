"""The page and summary of `calibrate` and `demo`."""

from collections.abc import Sequence
from dataclasses import replace

from marketloom.core.words import count_of, number
from marketloom.report.calibration.score_map import score_map
from marketloom.report.layout.page import Bullets, Marked, Page, Saved, Section, Table, Verdict
from marketloom.report.realism.comparison import (
    comparison_sections,
    comparison_verdict,
)

_SEARCHES = {"cma": "CMA-ES and then a local surrogate", "grid": "A grid search"}
_SIMULATED = (
    "These days are simulated, not real: they come from hidden parameters of the same market, "
    "and the calibration saw only their prices and volumes."
)
_FEW_DAYS = (
    "A single day, or a few, cannot tell whether its volatility, volume, spread and depth are "
    "typical, how much days differ, or which bumps in its intraday curves are only news.",
    "The spread across days is the preset's, and so are the intervals that follow from it. No "
    "dates were held back, so the comparison is with the very days that were matched.",
)


def calibration_page(result: Saved) -> Page:
    sections = [
        Section("Parameters", [_parameter_table(result)]),
        *comparison_sections(result["comparison"]),
    ]
    if result["search"]:
        sections.insert(1, Section("The search", [_search_sentence(result), *score_map(result)]))
    if result["matched"]:
        sections.append(Section("Other fitted settings", [_matched_table(result)]))
    if result["notes"]:
        sections.append(Section("The data", [Bullets(result["notes"])]))
    return Page(result["title"], result["subtitle"], _verdict(result), sections)


def calibration_summary(result: Saved) -> str:
    table = _parameter_table(result)
    shown = table.header.index("Range")
    brief = Table(table.header[:shown], [row[:shown] for row in table.rows])
    where = "On the held-back dates" if result["days"]["held_back"] else "On the fitted dates"
    comparison = f"{where}:\n{comparison_verdict(result['comparison']).text()}"
    parts = [
        "\n".join([_headline(result), *_cautions(result)]),
        "\n".join(brief.lines()),
        comparison,
    ]
    return "\n\n".join([_SIMULATED] * ("truth" in result) + parts)


def span(ends: Sequence[float]) -> str:
    return " to ".join(map(number, ends))


def _verdict(result: Saved) -> Verdict:
    verdict, findings = comparison_verdict(result["comparison"]), result["findings"]
    where = "held-back" if result["days"]["held_back"] else "fitted"
    compared = f"On the {where} dates: {verdict.headline[0].lower()}{verdict.headline[1:]}"
    tone = verdict.tone
    if not result["search"]:
        tone = "warn"
    elif not findings["fits"]:
        tone = "warn" if tone == "warn" else "bad"
    elif tone == "good" and (findings["at_edge"] or findings["not_pinned_down"]):
        tone = "warn"
    lead = [_SIMULATED] * ("truth" in result) + [compared, *verdict.lead, *_cautions(result)]
    return replace(verdict, headline=_headline(result), tone=tone, lead=lead)


def _headline(result: Saved) -> str:
    findings, values = result["findings"], result["parameters"]
    if not result["search"]:
        return f"Matched to {count_of(result['days']['fitted'], 'day')}: a sketch, not a test."
    if not findings["fits"]:
        return "Nothing in the range fits: the best parameters still differ plainly from the data."
    if "truth" in result:
        errors = [abs(values[name] / true - 1) for name, true in result["truth"].items()]
        return f"All {len(errors)} hidden parameters were recovered to within {max(errors):.1%}."
    if result["comparison"]["verdict"]["grade"] in ("fail", "close"):
        return "The best parameters fit the data overall, with faults in the detail."
    if findings["not_pinned_down"]:
        return "The model fits, but the data cannot pin down every parameter."
    if findings["at_edge"]:
        return "The model fits, but only at the edge of the range."
    which = "every searched parameter" if result["matched"] else "every parameter"
    return f"The model fits, and the data pins down {which}."


def _cautions(result: Saved) -> list[str]:
    findings, search = result["findings"], result["search"]
    if not search:
        return list(_FEW_DAYS)
    cautions = []
    if not findings["fits"]:
        cautions.append(
            f"A two-sample test tells the best fit from the data (p = {findings['p_value']:.3f}). "
            "The parameters are the closest that this model comes, not facts about the market."
        )
    for name, side in findings["at_edge"].items():
        cautions.append(
            f"{name} is at the {side} edge of its range, {span(result['ranges'][name])}. "
            "The best value may lie outside; widen the range."
        )
    for name in findings["not_pinned_down"]:
        cautions.append(
            f"The data cannot pin down {name}: anything from {span(result['intervals'][name])} "
            "fits about as well."
        )
    if search["skipped"]:
        cautions.append(
            f"{search['skipped']:,} of {search['candidates']:,} candidates failed and were "
            f"skipped. The first: {search['first_failure']}"
        )
    return cautions


def _parameter_table(result: Saved) -> Table:
    truth, meanings = result.get("truth"), result["meanings"]
    rows = [
        [
            name,
            *([truth[name], value, f"{value / truth[name] - 1:+.1%}"] if truth else [value]),
            span(result["intervals"][name]),
            span(result["ranges"][name]),
            _mark(result["findings"], name),
        ]
        for name, value in result["parameters"].items()
    ]
    estimate = ["Truth", "Estimate", "Error"] if truth else ["Estimate"]
    caption = " ".join(f"{name}: {text}" for name, text in meanings.items() if text)
    return Table(["Parameter", *estimate, "90% interval", "Range", "Finding"], rows, caption)


def _matched_table(result: Saved) -> Table:
    rows = [[name, found["meaning"], found["value"]] for name, found in result["matched"].items()]
    caption = (
        "These, and the intraday curves, were matched to the stylised facts before the search. "
        "Each is held toward the preset's value, and they have no intervals: several can stand "
        "in for one another."
    )
    return Table(["Setting", "Meaning", "Value"], rows, caption, text_columns=2)


def _mark(findings: Saved, name: str) -> Marked:
    if name in findings["not_pinned_down"]:
        return Marked("not pinned down", "warn")
    if name in findings["at_edge"]:
        return Marked("at the edge", "warn")
    return Marked("pinned down", "good") if findings["fits"] else Marked("closest", "plain")


def _search_sentence(result: Saved) -> str:
    search, noun = result["search"], result["comparison"]["kind"].removesuffix("s")
    kept = " Nothing beat the starting point on fresh seeds, so it was kept."
    return (
        f"{_SEARCHES[search['method']]} tried {count_of(search['candidates'], 'candidate')} on "
        f"{count_of(search['simulated'], f'simulated {noun}')}, by the "
        f"{search['objective_title']}. Intervals come from resampling the real dates; they do "
        "not allow for the model being wrong." + kept * (search["gain_over_start"] == 0)
    )
