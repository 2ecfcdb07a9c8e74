"""The parameters that are varied. Searches see each range as the unit interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from marketloom.core.errors import SettingError

Values = dict[str, float]

MAX_PARAMETERS = 12
_EVEN_GRID_RATIO = 10


@dataclass(frozen=True)
class Parameter:
    """A range, searched in logarithms if it is positive. A grid tries `choices`, if any."""

    name: str
    low: float
    high: float
    whole: bool = False
    choices: tuple[float, ...] = ()

    @classmethod
    def of(cls, name: str, span: Any, whole: bool | None = None) -> Parameter:
        """From (low, high), or three or more values. By default ints make it whole-numbered."""
        given = list(span) if isinstance(span, tuple | list | range | np.ndarray) else []
        finite = all(isinstance(value, Real) and math.isfinite(value) for value in given)
        is_range = len(given) == 2
        if not finite or len(set(given)) < 2 or (is_range and given[0] > given[1]):
            raise SettingError(
                f"{name} needs a range from low to high, or three or more values, not {span!r}"
            )
        if whole is None:
            whole = all(isinstance(value, Integral) for value in given)
        if whole and any(value % 1 for value in given):
            raise SettingError(f"{name} takes whole numbers, not {span!r}")
        ordered = sorted(set(map(int if whole else float, given)))
        return cls(name, ordered[0], ordered[-1], whole, () if is_range else tuple(ordered))

    @property
    def logged(self) -> bool:
        return self.low > 0

    def unit(self, value: Any) -> Any:
        """Where a value lies in the range, from 0 to 1."""
        if self.logged:
            return np.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def at(self, unit: float) -> float:
        """The inverse of `unit`, kept inside the range but not rounded."""
        low, high = self.low, self.high
        value = low * (high / low) ** unit if self.logged else low + (high - low) * unit
        return float(min(max(value, low), high))

    def value(self, unit: float) -> float:
        """The value that a model is given at this place in the range."""
        return round(self.at(unit)) if self.whole else self.at(unit)

    def grid(self, points: int) -> np.ndarray:
        """The places of the grid's values: evenly spaced, or by ratio over a very wide range."""
        if self.choices:
            return self.unit(np.array(self.choices))
        wide = self.logged and self.high > _EVEN_GRID_RATIO * self.low
        values = (np.geomspace if wide else np.linspace)(self.low, self.high, points)
        return self.unit(np.unique(values.round() if self.whole else values))


class Space:
    """Several parameters. A point is an array with one place from 0 to 1 for each."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        if not 1 <= len(parameters) <= MAX_PARAMETERS:
            raise SettingError(f"vary 1 to {MAX_PARAMETERS} parameters, not {len(parameters)}")
        self.parameters = tuple(parameters)

    def __len__(self) -> int:
        return len(self.parameters)

    def values(self, point: np.ndarray) -> Values:
        """The named values at a point, to ten digits so that round numbers stay round."""
        pairs = [(p, p.value(unit)) for p, unit in zip(self.parameters, point, strict=True)]
        return {p.name: value if p.whole else float(f"{value:.10g}") for p, value in pairs}

    def point(self, values: Values) -> np.ndarray:
        """The point of these values. One that is missing or out of range is put in the middle."""
        inside = [p.low <= values.get(p.name, math.nan) <= p.high for p in self.parameters]
        pairs = zip(self.parameters, inside, strict=True)
        return np.array([p.unit(values[p.name]) if known else 0.5 for p, known in pairs])

    def snapped(self, points: np.ndarray) -> np.ndarray:
        """(point, parameter) moved to the nearest places that the parameters can take."""
        pairs = zip(self.parameters, points.T, strict=True)
        return np.array([p.unit(np.array([p.value(u) for u in units])) for p, units in pairs]).T

    def steps(self, point: np.ndarray) -> np.ndarray:
        """The distance to the next whole number for each parameter that needs one, else zero."""
        pairs = zip(self.parameters, point, strict=True)
        return np.array([p.whole * (p.unit(p.at(unit) + 1) - unit) for p, unit in pairs])
