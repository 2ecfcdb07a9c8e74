"""What is calibrated: the model as a function of named values, their ranges and the start."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from marketloom.calibration import Parameter, Space
from marketloom.calibration.refine import MATCHED
from marketloom.core.days import TradingDays
from marketloom.core.errors import SettingError
from marketloom.core.model import Model
from marketloom.market import Market

Vary = Mapping[str, Any]
Refine = Callable[[Market, TradingDays], Market]

# With `vary`, these keep every other setting. So does a market from a file.
_KEPT_AS_GIVEN = ("paper", "abides", None)
_DEFAULT_FACTOR = 5


@dataclass(frozen=True)
class Start:
    """`build(**values)` gives a model. `meanings` say in words what the parameters are.

    `matched` holds the settings that were matched to the facts before the search, with meanings.
    """

    name: str
    build: Callable[..., Model]
    space: Space
    values: dict[str, float]
    meanings: dict[str, str]
    matched: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of_market(cls, market: Market, days: TradingDays, vary: Vary, refine: Refine) -> Self:
        """Direct estimates from the real days start the search, and give the default ranges."""
        estimated, ranges = market.starting_point(days)
        matched: Sequence[str] = ()
        if vary and market.preset in _KEPT_AS_GIVEN:
            base = market.listed_like(days)
        else:
            if market.settings.institution.count:
                estimated, matched = refine(estimated, days), MATCHED
            base = estimated
        spans = {name: ranges.get(name) if span is None else span for name, span in vary.items()}
        space = market_space(base, spans or ranges)
        names = [parameter.name for parameter in space.parameters]
        known = {name: estimated.settings.get(name) for name in names}
        return cls(
            f"the {market.preset} market" if market.preset else "the market",
            partial(_changed, base),
            space,
            {name: value for name, value in known.items() if value is not None},
            {name: base.settings.describe(name) for name in names},
            {
                name: {"value": base.settings.get(name), "meaning": base.settings.describe(name)}
                for name in matched
                if name not in names
            },
        )

    @classmethod
    def of_function(cls, function: Callable[..., Model], vary: Vary) -> Self:
        """The search starts in the middle of the ranges.

        `(1, 3)` is usually meant as a continuous range, so only an `int` annotation makes it whole.
        """
        if not callable(function):
            raise SettingError("model must be a function that takes named values and gives a model")
        if not vary:
            raise SettingError("a model of your own needs ranges, such as vary={'eta': (0.5, 3.0)}")
        arguments = inspect.signature(function).parameters.items()
        whole = {name for name, argument in arguments if argument.annotation in (int, "int")}
        space = Space([Parameter.of(name, span, name in whole) for name, span in vary.items()])
        return cls(getattr(function, "__name__", "the model"), function, space, {}, {})


def market_space(market: Market, vary: Vary) -> Space:
    """A setting that is given no range gets one around its present value."""
    parameters = []
    for name, span in vary.items():
        value = market.settings.get(name)
        if type(value) not in (int, float, type(None)):
            raise SettingError(f"{name} is not a number, so it cannot be varied")
        whole = isinstance(value, int)
        if span is None:
            if not value or value < 0:
                raise SettingError(f"{name} has no default range; give it as {name}=LOW:HIGH")
            low = max(value // _DEFAULT_FACTOR, 1) if whole else value / _DEFAULT_FACTOR
            span = (low, value * _DEFAULT_FACTOR)
        parameters.append(Parameter.of(name, span, whole))
    return Space(parameters)


def check_vary(market: Market, vary: Vary) -> None:
    """Refuse an unknown name, or a given range that the setting cannot take, before any work."""
    for name, span in vary.items():
        market.settings.get(name)
        if span is not None:
            (parameter,) = market_space(market, {name: span}).parameters
            market.changed({name: parameter.low})
            market.changed({name: parameter.high})


def _changed(market: Market, /, **values: float) -> Market:
    return market.changed(values)
