"""Charts of real against simulated curves."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.core.hours import format_clock
from marketloom.report.layout.charts import MUTED, OTHERS, REAL, SIMULATED, Chart, chart, log_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CLOCK_STEPS = (1, 10, 60, 300, 900, 1800, 3600, 7200, 14_400, 21_600)


def floats(values: Any) -> np.ndarray:
    """Saved numbers, with null as NaN."""
    return np.array(values, dtype=float)


def draw_lines(axes: Axes, x: Any, lines: Mapping[str, Any]) -> None:
    """A line for each side, in the colours that every chart gives them."""
    others = cycle(OTHERS)
    for side, y in lines.items():
        colour = {"real": REAL, "simulated": SIMULATED}.get(side)
        style: dict[str, Any] = {"zorder": 3} if colour else {"linewidth": 1, "linestyle": "--"}
        marker = "o" if len(x) < 4 else ""
        axes.plot(x, floats(y), color=colour or next(others), label=side, marker=marker, **style)


def curve_chart(curve: Mapping[str, Any]) -> Chart:
    style = curve["style"]

    def draw(axes: Axes) -> None:
        lines = {side: floats(y) for side, y in curve["lines"].items()}
        if "log_y" in style:
            lines = {side: np.where(y > 0, y, np.nan) for side, y in lines.items()}
        draw_lines(axes, curve["x"], lines)
        if "log_x" in style:
            log_scale(axes, "x")
        if "log_y" in style and any(np.isfinite(y).any() for y in lines.values()):
            log_scale(axes, "y")
            axes.set_ylim(axes.get_ylim())
        if "zero" in style:
            axes.axhline(0, color=MUTED, linewidth=0.8)
        if "zero" in style and "log_x" not in style:
            axes.locator_params(axis="x", integer=True)
        if "low" in curve:
            low, high = floats(curve["low"]), floats(curve["high"])
            low = low.clip(min=axes.get_ylim()[0] / 10) if "log_y" in style else low
            axes.fill_between(curve["x"], low, high, color=REAL, alpha=0.12, linewidth=0)
        if "clock" in style:
            axes.set_ylim(bottom=0)
            clock_axis(axes)

    return chart(curve["title"], draw, x=curve["x_label"], y=curve["y_label"])


def example_charts(examples: Mapping[str, Any], noun: str, y: str) -> list[Chart]:
    """Some real and some simulated paths, side by side on one scale."""
    reach = 1.05 * max(np.abs(side["rows"]).max() for side in examples.values()) or 1

    def one(side: str, colour: str) -> Chart:
        def draw(axes: Axes) -> None:
            rows = np.transpose(examples[side]["rows"])
            axes.plot(examples[side]["x"], rows, color=colour, linewidth=0.8, alpha=0.7)
            axes.set_ylim(-reach, reach)
            if noun == "day":
                clock_axis(axes)

        return chart(f"Some {side} {noun}s", draw, x="" if noun == "day" else "step", y=y)

    return [one("real", REAL), one("simulated", SIMULATED)]


def clock_axis(axes: Axes) -> None:
    from matplotlib.ticker import MultipleLocator

    span = np.ptp(axes.get_xlim())
    step = next((step for step in _CLOCK_STEPS if span / step < 8), _CLOCK_STEPS[-1])
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(lambda seconds, _: format_clock(seconds))
