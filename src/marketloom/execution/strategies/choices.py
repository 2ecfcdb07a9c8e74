"""From the strategies that a user names to traders.

Text is a built-in's name or `FILE.py:CLASS`, then any parameters: `pov,rate=0.05`.
"""

import copy
import re
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from marketloom.core.assignments import parse_assignments
from marketloom.core.checks import check_number
from marketloom.core.errors import SettingError
from marketloom.core.progress import log
from marketloom.execution.strategies.base import Strategy, blame
from marketloom.execution.strategies.builtin import BUILT_IN, BuiltIn
from marketloom.execution.strategies.history import History
from marketloom.execution.trading.trader import Trader
from marketloom.execution.window import Window, check_interval, lots_of
from marketloom.market import SECOND, Market

Choice = str | BuiltIn | Strategy | type[Strategy]
Choices = Choice | Sequence[Choice] | Mapping[str, Choice]

MAX_STRATEGIES = 20


def traders_of(
    choices: Choices,
    market: Market,
    window: Window,
    quantity: float | str | None,
    latency_ms: float,
) -> list[Trader]:
    """A trader for each choice, each with a name of its own. A mapping's keys are the names."""
    if isinstance(choices, Mapping):
        named: list[tuple[str, Any]] = [(str(name), choice) for name, choice in choices.items()]
    else:
        named = [("", c) for c in (choices if isinstance(choices, list | tuple) else [choices])]
    if not 1 <= len(named) <= MAX_STRATEGIES:
        raise SettingError(f"give from 1 to {MAX_STRATEGIES} strategies, not {len(named)}")
    history, traders = History(market), list[Trader]()
    for label, choice in named:
        name, strategy, own = _resolve(choice)
        name = base = label or name
        while name in (trader.name for trader in traders):
            name = f"{base} ({len(traders) + 1})" if name == base else name + "'"
        shares, delay = own.get("quantity", quantity), own.get("latency_ms", latency_ms)
        if isinstance(strategy, BuiltIn) and shares is None:
            raise SettingError(f"{name} needs --quantity: the shares to buy or, if negative, sell")
        lots = _lots(0 if shares is None else shares, market, history)
        delay = check_number("latency_ms", delay, 0, 60_000)
        if isinstance(strategy, BuiltIn):
            strategy = strategy.executor(lots, window, history, delay)
        elif strategy.interval is not None:
            check_interval(strategy.interval, (window.end - window.start) / SECOND)
        traders.append(Trader(name, lots, strategy, round(delay * 1e6)))
    return traders


def _lots(quantity: Any, market: Market, history: History) -> int:
    """Shares, or text: a number of shares, or a percentage of a usual day's volume."""
    if not isinstance(quantity, str):
        return lots_of(quantity, market.settings)
    try:
        number = float(quantity.removesuffix("%"))
    except ValueError:
        raise SettingError(
            f"quantity must be shares, such as 500000, or a part of a day's volume, such as 2%, "
            f"not {quantity!r}"
        ) from None
    if not quantity.endswith("%"):
        return lots_of(number, market.settings)
    return round(
        check_number("a quantity in percent", number, -100, 100) * history.daily_lots / 100
    )


def _resolve(choice: Any) -> tuple[str, Any, dict[str, Any]]:
    """A name, a strategy, and the quantity and latency that it has of its own."""
    text, parameters = "", {}
    if isinstance(choice, str):
        source, *assignments = re.split(r",\s*(?=\w+\s*=)", choice)
        text, parameters = "".join(f",{a}" for a in assignments), parse_assignments(assignments)
        choice = _class_named(source.strip())
    own = {key: parameters.pop(key) for key in parameters.keys() & {"quantity", "latency_ms"}}
    kind = choice if isinstance(choice, type) else type(choice)
    name = next((key for key, built in BUILT_IN.items() if built is kind), kind.__name__)
    if issubclass(kind, BuiltIn):
        if unknown := parameters.keys() - kind.names():
            known = ", ".join([*kind.names(), "quantity", "latency_ms"])
            raise SettingError(f"{name} has no parameter {min(unknown)}; it takes {known}")
        return name + text, kind.parse(parameters) if choice is kind else choice, own
    if not issubclass(kind, Strategy):
        raise SettingError(f"{name} is not a strategy; make it a subclass of marketloom.Strategy")
    for hook in sorted(set(dir(kind)) - set(dir(Strategy))):
        if hook.startswith("on_"):
            log.warning("The backtest never calls %s.%s.", name, hook)
    try:
        strategy = copy.deepcopy(kind(**parameters) if choice is kind else choice)
    except Exception as error:
        raise blame(f"{name} could not be made and copied for each day", error) from error
    if strategy.latency_ms is not None:
        own.setdefault("latency_ms", strategy.latency_ms)
    return name + text, strategy, own


def _class_named(source: str) -> Any:
    if built_in := BUILT_IN.get(source.lower().replace("_", "-")):
        return built_in
    path, _, name = source.rpartition(":")
    if not path.endswith(".py"):
        raise SettingError(
            f"unknown strategy {source!r}; use {', '.join(BUILT_IN)} or FILE.py:CLASS, "
            "with any parameters after commas, as in pov,rate=0.05"
        )
    file = Path(path).expanduser()
    if not file.is_file():
        raise SettingError(f"the strategy's file {path} does not exist")
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # A module that cannot be imported by name travels to a cluster's workers whole.
        found = runpy.run_path(str(file), run_name=f"<{file.stem}>")
    except (Exception, SystemExit) as error:
        raise blame(f"{path} failed while loading", error) from error
    if not isinstance(found.get(name), type):
        known = [k for k, v in found.items() if isinstance(v, type) and Strategy in v.__mro__[1:]]
        raise SettingError(
            f"{path} has no class {name}; its strategies: {', '.join(known) or 'none'}"
        )
    return found[name]
