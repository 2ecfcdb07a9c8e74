"""Charts of real against simulated curves."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from marketloom.report.layout.axes import Axis, Kind
from marketloom.report.layout.charts import OTHERS, Band, Chart, Colour, Line, curve
from marketloom.report.layout.page import Saved

_SIDES: dict[str, Colour] = {"real": "real", "simulated": "simulated"}


def side_lines(x: ArrayLike, sides: Mapping[str, ArrayLike]) -> list[Line]:
    """A line for each side, in the colours that every chart gives them."""
    others, lines = cycle(OTHERS), []
    for side, y in sides.items():
        lines += curve(x, y, _SIDES.get(side) or next(others), side, dashed=side not in _SIDES)
    return lines


def curve_chart(saved: Saved) -> Chart:
    """Of one of a comparison's `curves`."""
    x, style = saved["x"], saved["style"]
    kinds: dict[str, Kind] = {"log_x": "log", "clock": "clock", "zero": "whole"}
    return Chart(
        saved["title"],
        [Band(x, saved["low"], saved["high"], "muted"), *side_lines(x, saved["lines"])],
        Axis(saved["x_label"], next((kinds[key] for key in kinds if key in style), "linear")),
        Axis(
            saved["y_label"],
            "log" if "log_y" in style else "linear",
            rule=0 if "zero" in style else None,
            limits=(0 if "clock" in style else None, None),
        ),
    )


def example_charts(examples: Saved, noun: str, label: str) -> list[Chart]:
    """Some real and some simulated paths, side by side on one scale."""
    reach = 1.05 * max(np.abs(side["rows"]).max() for side in examples.values()) or 1
    return [
        Chart(
            f"Some {side} {noun}s",
            [Line(shown["x"], row, _SIDES[side], style="thin") for row in shown["rows"]],
            Axis(kind="clock") if noun == "day" else Axis("step", "whole"),
            Axis(label, limits=(-reach, reach)),
        )
        for side, shown in examples.items()
    ]
