"""Matplotlib figures in the report's style, as inline images."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REAL = "#1f2937"
SIMULATED = "#2563eb"
ALERT = "#dc2626"
MUTED = "#9ca3af"
OTHERS = ("#d97706", "#059669", "#9333ea", "#db2777")

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a `$` in a user's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "marketloom",
    "font.sans-serif": ["Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": "#4b5563",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": "#6b7280",
    "ytick.color": "#6b7280",
    "grid.color": "#eef0f3",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.5,
}


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    source: str
    wide: bool


def chart(
    title: str,
    draw: Callable[[Axes], object],
    *,
    x: str = "",
    y: str = "",
    caption: str = "",
    wide: bool = False,
    height: float = 3.1,
) -> Chart:
    """What `draw` puts on fresh axes. Labelled artists get a legend; `wide` takes a whole row."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with fonts that Matplotlib may lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8.6 if wide else 4.8, height), layout="tight")
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        draw(axes)
        if not (axes.images or len(figure.axes) > 1):
            axes.grid(True)
        if axes.get_legend_handles_labels()[0]:
            axes.legend()
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None, "Type": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
    return Chart(title, caption, source, wide)


def log_scale(axes: Axes, which: str) -> None:
    """Make axis "x" or "y" logarithmic. Matplotlib's own labels there need the math parser."""
    from matplotlib.ticker import LogLocator, NullLocator

    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(
        lambda value, _: f"{value:,.0f}" if value >= 1 else f"{value:.10f}".rstrip("0")
    )
    axis.set_minor_locator(NullLocator())
