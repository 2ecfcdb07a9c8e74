"""The section on a saved `compare_forecasts` result."""

from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Band, Chart, Line
from marketloom.report.layout.page import Saved, Section, Table
from marketloom.report.realism.comparison import heading
from marketloom.report.realism.curves import side_lines

_AHEAD = Axis("steps ahead", "whole")


def forecast_section(forecasts: Saved) -> Section:
    fans = [_fan(fan, forecasts["channels"][0]) for fan in forecasts["fans"]]
    return Section("Forecasts", [_scores(forecasts), *fans, _coverage(forecasts["models"])])


def _scores(forecasts: Saved) -> Table:
    channels = zip(forecasts["channels"], forecasts["units"], strict=True)
    scored = [f"CRPS, {channel} ({unit})" for channel, unit in channels]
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
        for name, row in forecasts["models"].items()
    ]
    return Table(
        ["Forecast", "In the 50% band", "In the 90% band", *scored, "CRPS over the model's"],
        rows,
        f"{forecasts['cases']:,} held-out cases. CRPS is the error of the whole forecast "
        "distribution, averaged over the steps ahead; lower is better. Margins are 95% intervals.",
    )


def _margin(margin: float | None) -> str:
    return "" if margin is None else f" ±{margin:.1%}"


def _fan(fan: Saved, channel: str) -> Chart:
    low, lower, median, upper, high = fan["quantiles"]
    ahead = range(len(median))
    marks: list[Line | Band] = [
        Band(ahead, low, high, "simulated", "90% band"),
        Band(ahead, lower, upper, "simulated", "50% band", "band dense"),
        Line(ahead, median, "simulated", style="thin"),
        Line(range(1 - len(fan["history"]), 1), fan["history"], "muted"),
        Line(ahead, fan["outcome"], "real", "what happened"),
    ]
    title = f"From {fan['start'].replace('T', ' ')}" if fan["start"] else "A held-out case"
    return Chart(title, marks, _AHEAD, Axis(channel))


def _coverage(models: Saved) -> Chart:
    shares = {name: row["coverage_by_step"] for name, row in models.items()}
    lines = side_lines(range(1, len(shares["simulated"]) + 1), shares)
    lowest = min(0.7, *(min(row) - 0.02 for row in shares.values()))
    y = Axis(kind="share", rule=0.9, limits=(lowest, 1))
    return Chart("Outcomes inside the 90% band", lines, _AHEAD, y, wide=True)
