"""The charts of `backtest` and `impact`."""

from collections.abc import Mapping, Sequence

import numpy as np

from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Band, Chart, Colour, Line, colours, floats, segments
from marketloom.report.layout.page import Saved

_CLAIMS: dict[str, tuple[Colour, str, float]] = {
    "shortfall_bp": ("simulated", "reacting market", 0.14),
    "replay_shortfall_bp": ("muted", "replay", -0.14),
}


def impact_chart(result: Saved, paths: Mapping[str, Saved]) -> Chart:
    """Mean impact through the day, with the time of trading shaded."""
    return Chart(
        "Impact during and after trading",
        _bands(result["impact_times"], paths),
        Axis(kind="clock", shaded=result["trading_times"]),
        Axis("bp against the order", rule=0),
        "The mid less the same day's mid without the order, with 95% intervals of the mean. "
        "The time of trading is shaded.",
        wide=True,
        height=260,
    )


def position_chart(result: Saved) -> Chart:
    paths = {strategy["name"]: strategy["position_path"] for strategy in result["strategies"]}
    return Chart(
        "Position",
        _bands(result["position_times"], paths),
        Axis(kind="clock"),
        Axis("shares", rule=0),
        "The mean position, and the range that holds nine days in ten.",
        wide=True,
    )


def claims_chart(strategies: Sequence[Saved]) -> Chart:
    rows, marks = -np.arange(len(strategies)), []
    for key, (colour, label, offset) in _CLAIMS.items():
        mean, low, high = _estimates(strategies, key)
        y = rows + offset
        marks += [segments((low, high), (y, y), colour), Line(mean, y, colour, label, "dots")]
    names = Axis.of_rows([strategy["name"] for strategy in strategies])
    return Chart("Shortfall, and what a replay would claim", marks, Axis("bp", rule=0), names)


def single_days_chart(strategies: Sequence[Saved], key: str, label: str) -> Chart:
    marks = []
    for strategy, colour in zip(strategies, colours(), strict=False):
        days = np.sort(floats(strategy["daily"][key]))
        below = np.arange(1, 2 * len(days) + 1) // 2 / len(days)
        marks.append(Line(days.repeat(2), below, colour, strategy["name"]))
    return Chart(f"Single days: {label}", marks, Axis(label), Axis("share of days below", "share"))


def peaks_chart(points: Sequence[Saved], key: str, noun: str, unit: str) -> Chart:
    """Peak impact against each point's `key`, beside the square-root law."""
    x, law = (floats([point[name] for point in points]) for name in (key, "square_root_bp"))
    mean, low, high = _estimates(points, "peak_impact_bp")
    marks = [
        Line(100 * x, mean, "simulated", "this market"),
        Line(100 * x, mean, "simulated", style="dots"),
        segments((100 * x, 100 * x), (low, high), "simulated"),
        Line(100 * x, law, "muted", "the square-root law", "dashed"),
    ]
    across = Axis(unit, "log" if (x > 0).all() else "linear")
    up = Axis("bp", "log") if key == "volume_share" and (low > 0).all() else Axis("bp", rule=0)
    return Chart(f"Peak impact against {noun}", marks, across, up, wide=True, height=240)


def _estimates(rows: Sequence[Saved], key: str) -> np.ndarray:
    return floats([[row[key][part] for row in rows] for part in ("mean", "low", "high")])


def _bands(times: Sequence[float], paths: Mapping[str, Saved]) -> list[Line | Band]:
    marks: list[Line | Band] = []
    for (name, path), colour in zip(paths.items(), colours(), strict=False):
        marks.append(Band(times, path["low"], path["high"], colour))
        marks.append(Line(times, path["mean"], colour, name))
    return marks
