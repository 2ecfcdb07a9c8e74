"""The heat maps and curves of a saved `compare_fields` result."""

from collections.abc import Sequence

import numpy as np

from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Cells, Chart, floats
from marketloom.report.layout.page import Saved
from marketloom.report.realism.curves import side_lines

_TICKS = 6


def examples(field: Saved) -> list[Chart]:
    """A few windows of each side, end to end, on one colour scale."""
    low, high = np.quantile([*field["examples"].values()], [0.01, 0.98])
    scale, noun = Axis(field["name"], limits=(low, high)), "depth" if field["book"] else "fields"
    charts = []
    for side, windows in field["examples"].items():
        count, times, positions = np.shape(windows)
        gap = np.full((count, 1, positions), np.nan)
        cells = Cells(np.hstack([floats(windows), gap]).reshape(-1, positions)[:-1], scale)
        time = Axis(
            "time", ticks={n * (times + 1) + times / 2: f"window {n + 1}" for n in range(count)}
        )
        title = f"{side.capitalize()} {noun}"
        charts.append(Chart(title, x=time, y=_positions(field), cells=cells))
    return charts


def curves(field: Saved) -> list[Chart]:
    x, y = Axis(_position_label(field)), Axis(field["name"])
    charts = [
        Chart(title, side_lines(field["positions"], field[key]), x, y)
        for key, title in (("profile", "Mean profile"), ("deviation", "Standard deviation"))
    ]
    if imbalance := field["imbalance"]:
        lines = side_lines(imbalance["x"], imbalance["lines"])
        x = Axis("(bids - asks) / (bids + asks), all levels")
        charts.append(Chart("Imbalance", lines, x, Axis("density"), wide=True))
    return charts


def ks_maps(field: Saved) -> list[Chart]:
    ks = field["ks"]
    maps = {
        "Simulated against real": floats(ks["map"]),
        f"For comparison: {ks['yardstick_name']}": floats(ks["yardstick_map"]),
    }
    scale = Axis("KS distance", limits=(np.min([*maps.values()]), np.max([*maps.values()])))
    x, y = _of_cells("step", ks["times"]), _positions(field)
    return [Chart(title, x=x, y=y, cells=Cells(values, scale)) for title, values in maps.items()]


def correlations(field: Saved) -> list[Chart]:
    # The diagonal is always one, and would wash out the rest.
    apart = np.where(np.eye(len(field["positions"])), np.nan, 1)
    maps = {side: floats(matrix) * apart for side, matrix in field["correlation"].items()}
    reach = np.nanmax(np.abs([*maps.values()])) or 1
    scale, axis = Axis("correlation", limits=(-reach, reach)), _positions(field)
    across = f"Across {'levels' if field['book'] else 'positions'}"
    return [
        Chart(f"{across}: {side}", x=axis, y=axis, height=280, cells=Cells(values, scale, True))
        for side, values in maps.items()
    ]


def memory(field: Saved) -> Chart:
    return _by_step("Over time", field["memory"], "steps apart", "correlation")


def forecast_errors(crps: Saved) -> Chart:
    lines = {name: row["by_step"] for name, row in crps.items()}
    return _by_step("CRPS by horizon", lines, "steps ahead", "CRPS")


def _by_step(title: str, lines: Saved, x: str, y: str) -> Chart:
    steps = range(1, len(lines["simulated"]) + 1)
    return Chart(title, side_lines(steps, lines), Axis(x, "whole"), Axis(y), wide=True)


def _positions(field: Saved) -> Axis:
    return _of_cells(_position_label(field), field["positions"])


def _of_cells(label: str, values: Sequence[float]) -> Axis:
    cells = np.linspace(0, len(values) - 1, _TICKS).round().astype(int)
    return Axis(label, ticks={cell: f"{values[cell]:.4g}" for cell in cells})


def _position_label(field: Saved) -> str:
    return "level (bids are negative)" if field["book"] else "position"
