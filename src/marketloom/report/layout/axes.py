"""A chart's axes: their span, and ticks that fit a phone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
lazy from matplotlib.ticker import LogLocator, MaxNLocator, MultipleLocator

from marketloom.core.hours import DAY, format_clock

Kind = Literal["linear", "log", "whole", "share", "clock"]

_MARGIN = 0.04
_MOST_TICKS = 6
_CLOCK_STEPS = (1, 5, 15, 60, 300, 900, 1800, 3600, 7200, 14_400, 21_600)
_CHARACTERS_ACROSS_A_PHONE = 48


@dataclass(frozen=True)
class Axis:
    """What is asked of an axis.

    Attributes:
        kind: `whole` has whole-numbered ticks, `share` shows percentages and `clock` times of day.
        ticks: text by value, in place of round numbers.
        rule: a value to mark with a line across the chart.
        shaded: a span of x to shade.
        limits: either end, in place of the data's.
    """

    label: str = ""
    kind: Kind = "linear"
    ticks: Mapping[float, str] | None = None
    rule: float | None = None
    shaded: Sequence[float] = ()
    limits: tuple[float | None, float | None] = (None, None)

    @classmethod
    def of_rows(cls, names: Sequence[str]) -> Axis:
        """Names from the top down, at 0, -1, -2 and so on."""
        ticks: dict[float, str] = {-row: name for row, name in enumerate(names)}
        return cls(ticks=ticks, limits=(0.5 - len(names), 0.5))


class Tick(NamedTuple):
    """A `spare` tick is left out of a narrow chart."""

    place: float
    text: str
    spare: bool


class Ruler(NamedTuple):
    """An axis with its ends settled. Those of a `log` axis are logarithms."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def of(cls, axis: Axis, *values: np.ndarray) -> Ruler:
        """The ruler that holds these values, with a margin."""
        shown = _scaled(axis, np.concatenate([[axis.rule], *values], axis=None).astype(float))
        shown = shown[np.isfinite(shown)]
        low, high = (shown.min(), shown.max()) if len(shown) else (0.0, 0.0)
        size = 1 if axis.kind == "log" else abs(high) or 1
        margin = _MARGIN * (high - low) if high - low > 1e-7 * size else size / 2
        given = _scaled(axis, np.array(axis.limits, dtype=float))
        ends = np.where(np.isnan(given), (low - margin, high + margin), given)
        return cls(axis, ends[0], ends[1] if ends[1] > ends[0] else ends[0] + 1)

    def place(self, values: np.ndarray | float) -> np.ndarray:
        """How far along each value lies, in percent. NaN where a `log` axis cannot show it."""
        return 100 * (_scaled(self.axis, values) - self.low) / (self.high - self.low)

    def ticks(self) -> list[Tick]:
        labelled = self.axis.ticks or {value: self._text(value) for value in self._round_values()}
        places = self.place(np.array(list(labelled), dtype=float)).round(2)
        inside = [(p, t) for p, t in zip(places, labelled.values(), strict=True) if 0 <= p <= 100]
        widest = max((len(text) + 1 for _, text in inside), default=1)
        every = -(-widest * len(inside) // _CHARACTERS_ACROSS_A_PHONE)
        return [Tick(place, text, i % every > 0) for i, (place, text) in enumerate(inside)]

    def _round_values(self) -> np.ndarray:
        kind, low, high = self.axis.kind, self.low, self.high
        if kind == "clock":
            fitting = (step for step in _CLOCK_STEPS if (high - low) / step <= _MOST_TICKS + 1)
            return np.asarray(MultipleLocator(next(fitting, DAY)).tick_values(low, high))
        if kind == "log":
            decades, low, high = high - low, 10**low, 10**high
            if decades > 1:
                locator = LogLocator(subs=(1,) if decades > 2.5 else (1, 2, 5), numticks=9)
                return np.asarray(locator.tick_values(low, high))
        even = MaxNLocator(_MOST_TICKS, steps=[1, 2, 5, 10], integer=kind == "whole")
        return np.asarray(even.tick_values(low, high))

    def _text(self, value: float) -> str:
        if self.axis.kind == "clock":
            return format_clock(value)
        # A locator's zero can be a rounding error.
        value *= self.axis.kind == "log" or abs(value) > 1e-9 * (self.high - self.low)
        text = f"{100 * value:z.6g}%" if self.axis.kind == "share" else f"{value:z,.10g}"
        return text.replace("e-0", "e-").replace("-", "\N{MINUS SIGN}")


def _scaled(axis: Axis, values: np.ndarray | float) -> np.ndarray:
    if axis.kind != "log":
        return np.asarray(values)
    return np.log10(np.where(np.greater(values, 0), values, np.nan))
