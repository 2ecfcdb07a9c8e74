"""The section on a saved `compare_forecasts` result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from marketloom.report.layout.charts import MUTED, REAL, SIMULATED, Chart, chart
from marketloom.report.layout.page import Section, Table
from marketloom.report.realism.comparison import heading
from marketloom.report.realism.curves import draw_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def forecast_section(forecasts: Mapping[str, Any]) -> Section:
    models, channels = forecasts["models"], forecasts["channels"]
    scored = [f"CRPS, {c} ({unit})" for c, unit in zip(channels, forecasts["units"], strict=True)]
    rows = [
        [
            heading(name),
            f"{row['coverage_50']:.1%}",
            f"{row['coverage_90']:.1%}{_margin(row['coverage_margin'])}",
            *row["crps"],
            None
            if name == "simulated"
            else f"{row['crps_excess']:+.1%}{_margin(row['crps_margin'])}",
        ]
        for name, row in models.items()
    ]
    table = Table(
        ["Forecast", "In the 50% band", "In the 90% band", *scored, "CRPS over the model's"],
        rows,
        f"{forecasts['cases']:,} held-out cases. CRPS is the error of the whole forecast "
        "distribution, averaged over the steps ahead; lower is better. Margins are 95% intervals.",
    )

    def coverage(axes: Axes) -> None:
        lines = {name: row["coverage_by_step"] for name, row in models.items()}
        draw_lines(axes, range(1, len(lines["simulated"]) + 1), lines)
        axes.axhline(0.9, color=REAL, linewidth=0.8)
        axes.set_ylim(min(0.7, axes.get_ylim()[0]), 1)
        axes.yaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        axes.locator_params(axis="x", integer=True)

    fans = [_fan(fan, channels[0]) for fan in forecasts["fans"]]
    covered = chart("Outcomes inside the 90% band", coverage, x="steps ahead", wide=True)
    return Section("Forecasts", [table, *fans, covered])


def _margin(margin: float | None) -> str:
    return "" if margin is None else f" ±{margin:.1%}"


def _fan(fan: Mapping[str, Any], channel: str) -> Chart:
    def draw(axes: Axes) -> None:
        low, lower, median, upper, high = fan["quantiles"]
        ahead = range(len(median))
        for a, b, alpha, label in ((low, high, 0.15, "90%"), (lower, upper, 0.3, "50%")):
            axes.fill_between(
                ahead, a, b, color=SIMULATED, alpha=alpha, lw=0, label=f"{label} band"
            )
        axes.plot(ahead, median, color=SIMULATED, linewidth=1)
        axes.plot(range(1 - len(fan["history"]), 1), fan["history"], color=MUTED)
        axes.plot(ahead, fan["outcome"], color=REAL, label="what happened")

    title = f"From {fan['start'].replace('T', ' ')}" if fan["start"] else "A held-out case"
    return chart(title, draw, x="steps ahead", y=channel)
