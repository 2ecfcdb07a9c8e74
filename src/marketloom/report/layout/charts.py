"""Charts as plain parts: marks on two axes.

A picture of a chart shrinks its labels with it. So only the marks are SVG, stretched to whatever
room there is; ticks, labels and legends are the page's own text, in the page's own colours.
"""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.colors import LinearSegmentedColormap
lazy from matplotlib.image import imsave

from marketloom.report.layout.axes import Axis, Ruler

# Each is a class of `charts.css`.
Colour = Literal["real", "simulated", "muted", "amber", "green", "purple", "pink"]
OTHERS: tuple[Colour, ...] = ("amber", "green", "purple", "pink")

_MOST_POINTS = 2000
_FEW_POINTS = 4
# Cells fade to clear, so that they suit a light page and a dark one.
_RISING = {0.0: "#3b82f600", 1.0: "#3b82f6ff"}
_SIGNED = {0.0: "#e8590cff", 0.499: "#e8590c00", 0.501: "#3b82f600", 1.0: "#3b82f6ff"}
_BLANK = "#88888855"


def floats(values: ArrayLike | Sequence[ArrayLike]) -> np.ndarray:
    """Saved numbers, with null as NaN."""
    return np.array(values, dtype=float)


def colours() -> Iterator[Colour]:
    """For lines that are not real against simulated."""
    return cycle(("simulated", *OTHERS, "real"))


@dataclass(frozen=True)
class Line:
    """Points, joined unless they are `dots` or `pins`. NaN breaks the line."""

    x: ArrayLike
    y: ArrayLike
    colour: Colour
    label: str = ""
    style: Literal["solid", "dashed", "thin", "dots", "pins"] = "solid"

    def outline(self, x: Ruler, y: Ruler) -> str:
        across, down = x.place(floats(self.x)), 100 - y.place(floats(self.y))
        if self.style in ("dots", "pins"):
            return _path(across, down, joined=False)
        step = max(1, len(across) // _MOST_POINTS)
        return _path(across[::step], down[::step])


@dataclass(frozen=True)
class Band:
    """The area between two curves. It may run off the foot of a logarithmic axis."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: Colour
    label: str = ""
    style: Literal["band", "band dense"] = "band"

    @property
    def y(self) -> np.ndarray:
        return floats([self.low, self.high])

    def outline(self, x: Ruler, y: Ruler) -> str:
        known = np.isfinite(self.y).all(axis=0)
        across = x.place(floats(self.x))[known]
        low, high = 100 - np.nan_to_num(y.place(self.y[:, known])).clip(0, 100)
        return _path(np.append(across, across[::-1]), np.append(low, high[::-1]))


@dataclass(frozen=True)
class Cells:
    """A heat map of (x, y) `values`, at whole numbers. `scale` is the axis of their colour."""

    values: np.ndarray
    scale: Axis
    signed: bool = False

    @cached_property
    def ruler(self) -> Ruler:
        return Ruler.of(self.scale, self.values)

    @property
    def ramp(self) -> list[tuple[float, str]]:
        """Colours by their place along the scale."""
        return list((_SIGNED if self.signed else _RISING).items())

    def image(self) -> str:
        """One pixel a cell, as a data URL."""
        ramp = LinearSegmentedColormap.from_list("", self.ramp).with_extremes(bad=_BLANK)
        file, shades = io.BytesIO(), self.ruler.place(self.values.T[::-1])
        imsave(file, shades, vmin=0, vmax=100, cmap=ramp, format="png")
        return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


@dataclass(frozen=True)
class Chart:
    """Marks with a label get a legend. A `wide` chart takes a whole row; `height` is in pixels."""

    title: str
    marks: Sequence[Line | Band] = ()
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    caption: str = ""
    wide: bool = False
    height: int = 200
    cells: Cells | None = None

    def rulers(self) -> tuple[Ruler, Ruler]:
        """The two axes, long enough for all that is drawn."""
        if self.cells:
            across, up = ((-0.5, count - 0.5) for count in self.cells.values.shape)
            return Ruler(self.x, *across), Ruler(self.y, *up)
        log = self.y.kind == "log"
        heights = [m.high if log and isinstance(m, Band) else m.y for m in self.marks]
        return (
            Ruler.of(self.x, *(floats(mark.x) for mark in self.marks)),
            Ruler.of(self.y, *map(floats, heights)),
        )


def curve(
    x: ArrayLike, y: ArrayLike, colour: Colour, label: str, dashed: bool = False
) -> list[Line]:
    """A line, with dots where it has too few points to show."""
    line = Line(x, y, colour, label, "dashed" if dashed else "solid")
    return [line, Line(x, y, colour, style="dots")] if np.size(x) < _FEW_POINTS else [line]


def segments(x: Sequence[ArrayLike], y: Sequence[ArrayLike], colour: Colour) -> Line:
    """Separate strokes, such as error bars. `x` and `y` each hold the starts and the ends."""
    gaps = np.full(np.size(x[0]), np.nan)
    across, up = (floats([start, end, gaps]).T.ravel() for start, end in (x, y))
    return Line(across, up, colour)


def _path(x: np.ndarray, y: np.ndarray, joined: bool = True) -> str:
    """SVG path data. A move is followed by a stroke of no length, so that a lone point shows."""
    known = np.isfinite(x) & np.isfinite(y)
    follows = np.append(False, known[:-1]) & joined
    return "".join(
        f"L{a:.1f} {b:.1f}" if onward else f"M{a:.1f} {b:.1f}h0"
        for a, b, onward in zip(x[known], y[known], follows[known], strict=True)
    )
