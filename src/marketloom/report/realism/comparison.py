"""The verdict and sections of a saved `compare_days` or `compare_paths` result."""

from collections.abc import Iterable, Sequence

from marketloom.core.words import in_unit, number
from marketloom.report.layout.page import (
    Block,
    Bullets,
    Marked,
    Saved,
    Section,
    Table,
    Tile,
    Tone,
    Verdict,
)
from marketloom.report.realism.curves import curve_chart, example_charts

TONES: dict[str, Tone] = {"pass": "good", "close": "warn", "fail": "bad", "unknown": "plain"}
_HEADLINE_FAULTS = 5
_YARDSTICK = "Real against real"


def comparison_verdict(comparison: Saved) -> Verdict:
    """The verdict, with the worst faults and the headline figures."""
    verdict = comparison["verdict"]
    wrong, large, unknown = verdict["wrong"], verdict["large"], verdict["grade"] == "unknown"
    shown = wrong[:_HEADLINE_FAULTS]
    points = {"Large differences": shown[:large], "Small differences": shown[large:]}
    if more := len(wrong) - len(shown):
        points["Small differences" if shown[large:] else "Large differences"].append(
            f"And {more} more, listed fact by fact in the report."
        )
    return Verdict(
        verdict["headline"],
        "plain" if verdict["grade"] == "pass" and verdict["coarse"] else TONES[verdict["grade"]],
        lead=[*market_moves(verdict["moved"]), *filter(None, [verdict.get("baselines")])],
        tiles=_tiles(comparison),
        # With no verdict, its limits are all that there is to say.
        points={"": verdict["limits"]} if unknown else points,
        notes=[] if unknown else verdict["limits"],
    )


def comparison_sections(comparison: Saved) -> list[Section]:
    """Real against simulated: the charts, then every fact and measure."""
    noun = _noun(comparison)
    label = comparison.get("examples_label", "change since the first bar (%)")
    charts = Section(
        "Real against simulated",
        [
            f"Each curve is a mean over {noun}s. The grey band is the real curve's 95% interval, "
            f"from how real {noun}s of different dates differ. A right model stays mostly inside.",
            *example_charts(comparison["examples"], noun, label),
            *map(curve_chart, comparison["curves"]),
        ],
    )
    facts: list[Block] = [_facts_table(comparison)]
    if len(wrong := comparison["verdict"]["wrong"]) > _HEADLINE_FAULTS:
        facts += ["The other differences, in words:", Bullets(wrong[_HEADLINE_FAULTS:])]
    sections = [charts, Section("Fact by fact", facts), _pooled(comparison)]
    if "neighbours" in comparison and comparison["neighbours"]["copied"] is not None:
        sections.append(_neighbours(comparison["neighbours"]))
    return sections


def measures_table(measures: Sequence[Saved], caption: str) -> Table:
    """Each side's value of each measure, then how far real data differs from itself."""
    sides = list(measures[0]["values"])
    rows = [_cells(row, row["values"].values()) for row in measures]
    return Table(["Measure", "Unit", *map(heading, sides), _YARDSTICK], rows, caption, 2)


def market_moves(names: Sequence[str]) -> list[str]:
    """A sentence on what matches the training data but not the later data, if anything."""
    words = "The market itself moved after the training dates, which is not held against the model"
    return [f"{words}: {'; '.join(names)}."] if names else []


def heading(side: str) -> str:
    return side.capitalize() if side in ("real", "simulated", "training") else side


def _noun(comparison: Saved) -> str:
    return comparison["kind"].removesuffix("s")


def _cells(row: Saved, values: Iterable[float]) -> list[str | None]:
    unit, yardstick = row["unit"], row["yardstick"]
    within = None if yardstick is None else f"±{in_unit(yardstick, unit, 2)}"
    return [row["name"], unit, *(in_unit(value, unit) for value in values), within]


def _tiles(comparison: Saved) -> list[Tile]:
    facts, counts, noun = comparison["facts"], comparison["counts"], _noun(comparison)
    tiles = []
    if comparison["verdict"]["grade"] != "unknown":
        right = sum(fact["status"] != "wrong" for fact in facts)
        sizes = f"{counts['real']:,} real, {counts['simulated']:,} simulated {noun}s"
        tiles.append(Tile("Facts with no fault found", f"{right} of {len(facts)}", sizes))
    if classifier := comparison["classifier"]:
        note = f"0.5 is ideal; luck can reach {classifier['chance']:.2f}"
        if classifier["training_auc"] is not None:
            note += f"; against training {classifier['training_auc']:.2f}"
        if classifier["yardstick"] is not None:
            note += f"; real against real {classifier['yardstick']:.2f}"
        tiles.append(Tile("Classifier AUC", f"{classifier['auc']:.2f}", note))
    for fact in [f for f in facts if f["key"].rpartition(".")[2] in ("volatility", "volume")][:2]:
        note = f"{number(fact['simulated'])} against {number(fact['real'])} {fact['unit']}"
        if "training" in fact:
            note += f"; training {number(fact['training'])}"
        gap = f"{fact['simulated'] / fact['real'] - 1:+z.0%}" if fact["real"] else number(None)
        tiles.append(Tile(f"{fact['name']}, median {noun}", gap, note))
    return tiles


def _facts_table(comparison: Saved) -> Table:
    sides, noun = list(comparison["counts"]), _noun(comparison)
    untested = comparison["verdict"]["grade"] == "unknown"
    rows = [
        [
            *_cells(fact, (fact[side] for side in sides)),
            f"{fact['shift']:+z,.1f}",
            _mark(fact, untested),
        ]
        for fact in comparison["facts"]
    ]
    caption = (
        f"Values are medians over {noun}s. {_YARDSTICK}: how far two halves of the real dates "
        f"typically differ. Shift: simulated less real, in standard deviations between {noun}s. "
        "Findings come from rank tests of level and spread; a right model gets any at all in "
        "one or two reports in a hundred. A difference is large, and red, if the shift passes 0.75 "
        "or the spread is off by a factor of two, against any training data too."
    )
    header = ["Fact", "Unit", *map(heading, sides), _YARDSTICK, "Shift", "Finding"]
    return Table(header, rows, caption, text_columns=2)


def _mark(fact: Saved, untested: bool) -> Marked | None:
    if untested:
        return Marked("out of range", "warn") if fact["outside"] else None
    if fact["status"] != "wrong":
        return Marked("ok", "good") if fact["status"] == "ok" else Marked("market moved", "plain")
    words = {"level": ("too low", "too high"), "spread": ("too alike", "too varied")}
    finding = words[fact["aspect"]][fact["sign"] > 0]
    return Marked(finding, "bad") if fact["large"] else Marked(f"a bit {finding}", "warn")


def _pooled(comparison: Saved) -> Section:
    distances = comparison["distances"]
    caption = "Kolmogorov-Smirnov distance from the real values; lower is closer."
    if "distance_floor" in comparison:
        caption += (
            " Each is a mean over batches of 128 against 128 changes since the start, so a perfect "
            f"model gets {comparison['distance_floor']}, not zero."
        )
    blocks: list[Block] = [
        measures_table(
            comparison["measures"],
            f"All {_noun(comparison)}s pooled. {_YARDSTICK}: how far two halves of the real dates "
            "typically differ.",
        ),
        Table(
            ["KS distance", *map(heading, distances[0]["values"]), _YARDSTICK],
            [[row["name"], *row["values"].values(), row["yardstick"]] for row in distances],
            caption,
        ),
    ]
    return Section("Distributions and tails", blocks)


def _neighbours(check: Saved) -> Section:
    def mark(failed: bool, word: str) -> Marked:
        return Marked(word, "bad") if failed else Marked("ok", "good")

    copied = ["Share that nearly copy a real one", f"{check['copied']:.1%}", "0%"]
    variety = ["Distance between them, as a multiple of real ones'", check["variety"], "1"]
    rows = [
        [*copied, mark(check["memorised"], "memorised")],
        [*variety, mark(check["collapsed"], "collapsed")],
    ]
    table = Table(["Nearest neighbours", "Simulated", "Ideal", "Finding"], rows)
    return Section("Copies and repeats", [table])
