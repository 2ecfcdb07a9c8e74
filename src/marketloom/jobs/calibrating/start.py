"""What is calibrated: the model as a function of named values, their ranges and the start."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from marketloom.calibration import Parameter, Space
from marketloom.calibration.matching import MATCHED, match_facts
from marketloom.core.days import TradingDays
from marketloom.core.errors import SettingError
from marketloom.core.model import Model
from marketloom.jobs.calibrating.plan import Plan, Vary
from marketloom.market import Market

# With `vary`, these keep every other setting. So does a market from a file.
_KEPT_AS_GIVEN = ("paper", "abides", None)
_DEFAULT_FACTOR = 5


@dataclass(frozen=True)
class Start[Built: Model]:
    """`build(**values)` gives a model. `meanings` say in words what the parameters are.

    `matched` holds the settings that were matched to the facts before the search, with meanings.
    """

    name: str
    build: Callable[..., Built]
    space: Space
    values: dict[str, float] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    matched: dict[str, dict[str, Any]] = field(default_factory=dict)

    def described(self, subject: str) -> dict[str, Any]:
        """Its part of `result.json`."""
        return {
            "title": f"{subject}: calibration of {self.name}",
            "ranges": {p.name: (p.low, p.high) for p in self.space.parameters},
            "meanings": self.meanings,
            "matched": self.matched,
        }


def market_start(market: Market, days: TradingDays, plan: Plan) -> Start[Market]:
    """Direct estimates from the real days start the search, and give the default ranges."""
    estimated, ranges = market.starting_point(days)
    kept = bool(plan.vary) and market.preset in _KEPT_AS_GIVEN
    matching = not kept and market.settings.institution.count > 0
    if matching:
        estimated = match_facts(
            estimated,
            days,
            seed=plan.seed,
            pool=plan.workers,
            budget=plan.budget,
            checkpoints=plan.checkpoints,
        )
    base = market.listed_like(days) if kept else estimated
    spans = {name: ranges.get(name) if span is None else span for name, span in plan.vary.items()}
    space = market_space(base, spans or ranges)
    known = {p.name: estimated.settings.get(p.name) for p in space.parameters}
    return Start(
        f"the {market.preset} market" if market.preset else "the market",
        partial(_changed, base),
        space,
        {name: value for name, value in known.items() if value is not None},
        {name: base.settings.describe(name) for name in known},
        {
            name: {"value": base.settings.get(name), "meaning": base.settings.describe(name)}
            for name in MATCHED
            if matching and name not in known
        },
    )


def function_start(function: Callable[..., Model], plan: Plan) -> Start[Model]:
    """The search starts in the middle of the ranges.

    `(1, 3)` is usually meant as a continuous range, so only an `int` annotation makes it whole.
    """
    if not callable(function):
        raise SettingError("model must be a function that takes named values and gives a model")
    if not plan.vary:
        raise SettingError("a model of your own needs ranges, such as vary={'eta': (0.5, 3.0)}")
    arguments = inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.items()
    whole = {name for name, argument in arguments if argument.annotation in (int, "int")}
    space = Space([Parameter.of(name, span, name in whole) for name, span in plan.vary.items()])
    return Start(getattr(function, "__name__", "the model"), function, space)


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
