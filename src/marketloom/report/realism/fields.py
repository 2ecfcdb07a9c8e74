"""The verdict and sections of a saved `compare_fields` result."""

from marketloom.core.words import number
from marketloom.report.layout.page import Marked, Saved, Section, Table, Tile, Tone, Verdict
from marketloom.report.realism import field_charts as charts
from marketloom.report.realism.comparison import TONES, market_moves

_STATES: dict[str, Tone] = {"ok": "good", "market moved": "plain", "off": "bad"}
_PRICES = (
    "Only sizes are modelled, by level counted from the touch. There are no prices: no mid, no "
    "spread and no gaps between levels."
)


def field_verdict(field: Saved) -> Verdict:
    grade, ks = field["verdict"]["grade"], field["ks"]
    tiles = [Tile("Mean KS", f"{ks['mean']:.3f}", f"{ks['yardstick_name']}: {ks['yardstick']:.3f}")]
    for name, row in (field["crps"] or {}).items():
        if name != "simulated" and row["crps"]:
            ours = field["crps"]["simulated"]["crps"]
            note = f"{number(ours)} against {number(row['crps'])}; lower is better"
            tiles.append(Tile(f"CRPS against {name}", f"{ours / row['crps'] - 1:+.1%}", note))
    enough = f"The real data holds about {field['independent']:,} windows that do not overlap."
    moved = [name for name, row in field["measures"].items() if row["state"] == "market moved"]
    return Verdict(
        field["verdict"]["headline"],
        TONES[grade],
        points={"Differences": field["verdict"]["wrong"]},
        notes=[enough, *[_PRICES] * field["book"]],
        tiles=tiles,
        lead=market_moves(moved),
    )


def field_sections(field: Saved) -> list[Section]:
    marginals = (
        "The mean KS distance of 128 against 128 windows, at each time and position; lower is "
        "better. Equal continuous laws give 0.105, and ties give less. The simulated windows were "
        "not started from the real ones."
    )
    sections = [
        Section("Real against simulated", [*charts.examples(field), *charts.curves(field)]),
        Section("Distributions", [marginals, *charts.ks_maps(field)]),
        Section("Correlation", [*charts.correlations(field), charts.memory(field)]),
        Section("Measure by measure", [_measures(field["measures"])]),
    ]
    if crps := field["crps"]:
        table = Table(
            ["Forecast", "CRPS", "95% margin of its gap to the model's"],
            [[name, row["crps"], row["margin"] or None] for name, row in crps.items()],
            "From each real window's first field alone. CRPS is the error of the whole forecast "
            "distribution in the data's units, averaged over later times and positions.",
        )
        sections.append(Section("Forecasts", [table, charts.forecast_errors(crps)]))
    return sections


def _measures(measures: Saved) -> Table:
    sides = [side for side in ("real", "simulated", "training") if side in measures["mean"]]
    rows = [
        [
            name[0].upper() + name[1:],
            *(row[key] for key in (*sides, "yardstick")),
            Marked(row["state"], _STATES[row["state"]]),
        ]
        for name, row in measures.items()
    ]
    return Table(
        ["Measure", *map(str.capitalize, sides), "Real against real", "Finding"],
        rows,
        "Real against real is the usual gap between random halves of the real data. A measure is "
        "off beyond 1.5 of those and 15% (0.075 for correlations and shares).",
    )
