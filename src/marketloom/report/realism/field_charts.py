"""The heat maps and curves of a saved `compare_fields` result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.report.layout.charts import Chart, chart
from marketloom.report.realism.curves import draw_lines, floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Saved = Mapping[str, Any]


def examples(field: Saved) -> list[Chart]:
    """A few windows of each side, end to end, on one colour scale."""
    low, high = np.quantile([*field["examples"].values()], [0.01, 0.98])

    def one(side: str) -> Chart:
        windows = floats(field["examples"][side])
        count, times, positions = windows.shape
        gap = np.full((count, 1, positions), np.nan)
        cells = np.hstack([windows, gap]).reshape(-1, positions)[:-1]

        def draw(axes: Axes) -> None:
            _heat(axes, field, cells, (low, high), "viridis", field["name"])
            numbers = np.arange(count)
            axes.set_xticks(numbers * (times + 1) + times / 2, [f"window {n + 1}" for n in numbers])

        noun = "depth" if field["book"] else "fields"
        return chart(f"{side.capitalize()} {noun}", draw, x="time", y=_axis(field), wide=True)

    return [one(side) for side in field["examples"]]


def curves(field: Saved) -> list[Chart]:
    x, name = field["positions"], field["name"]
    found = [
        _lines("Mean profile", x, field["profile"], _axis(field), name),
        _lines("Standard deviation", x, field["deviation"], _axis(field), name),
    ]
    if tilt := field["imbalance"]:
        label = "(bids - asks) / (bids + asks), all levels"
        found.append(_lines("Imbalance", tilt["x"], tilt["lines"], label, "density", wide=True))
    return found


def ks_maps(field: Saved) -> list[Chart]:
    ks = field["ks"]
    limits = (0, max(np.max(ks["map"]), np.max(ks["yardstick_map"])))

    def one(title: str, cells: Any) -> Chart:
        def draw(axes: Axes) -> None:
            _heat(axes, field, floats(cells), limits, "Blues", "KS distance")
            axes.set_xticks(range(0, len(cells), 5), ks["times"][::5])

        return chart(title, draw, x="step", y=_axis(field))

    yardstick = f"For comparison: {ks['yardstick_name']}"
    return [one("Simulated against real", ks["map"]), one(yardstick, ks["yardstick_map"])]


def correlations(field: Saved) -> list[Chart]:
    # The diagonal is always one, and would wash out the rest.
    apart = np.where(np.eye(len(field["positions"])), np.nan, 1)
    maps = {side: floats(matrix) * apart for side, matrix in field["correlation"].items()}
    reach = np.nanmax(np.abs([*maps.values()]))

    def one(side: str) -> Chart:
        def draw(axes: Axes) -> None:
            _heat(axes, field, maps[side], (-reach, reach), "RdBu_r", "correlation")
            axes.set_xticks(*_ticks(field))

        title = f"Across {'levels' if field['book'] else 'positions'}: {side}"
        return chart(title, draw, x=_axis(field), y=_axis(field), height=3.8)

    return [one(side) for side in maps]


def memory(field: Saved) -> Chart:
    lags = range(1, len(field["memory"]["real"]) + 1)
    return _lines("Over time", lags, field["memory"], "steps apart", "correlation", wide=True)


def forecast_errors(crps: Saved) -> Chart:
    lines = {name: row["by_step"] for name, row in crps.items()}
    ahead = range(1, len(lines["simulated"]) + 1)
    return _lines("CRPS by horizon", ahead, lines, "steps ahead", "CRPS", wide=True)


def _lines(title: str, at: Any, lines: Saved, x: str, y: str, wide: bool = False) -> Chart:
    return chart(title, lambda axes: draw_lines(axes, at, lines), x=x, y=y, wide=wide)


def _heat(
    axes: Axes, field: Saved, cells: np.ndarray, limits: Any, colours: str, label: str
) -> None:
    image = axes.imshow(cells.T, colours, aspect="auto", origin="lower", interpolation="none")
    image.set_clim(*limits)
    axes.set_yticks(*_ticks(field))
    axes.figure.colorbar(image, label=label)


def _ticks(field: Saved) -> tuple[np.ndarray, list[str]]:
    positions = field["positions"]
    places = np.unique(np.linspace(0, len(positions) - 1, 6).round().astype(int))
    return places, [f"{positions[place]:.4g}" for place in places]


def _axis(field: Saved) -> str:
    return "level (bids are negative)" if field["book"] else "position"
