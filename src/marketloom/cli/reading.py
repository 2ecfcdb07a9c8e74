"""The reading options of every command that takes DATA.

Decorate the command with `@with_reading` and give it a last, keyword-only parameter `reading`. It
gains the options below, and is called with the `marketloom.data.Reading` that they make, or
with None if none is given.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from marketloom.core.errors import SettingError
lazy from marketloom.data import Reading

_HEADING = "Reading data (inferred where left out)"
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "price": (list[str], "COLUMN", "The price column; repeat for several."),
    "symbol": (list[str], "NAME", "Keep only this series; repeat for several."),
    "name": (str, "NAME", "Read all the files as this one symbol."),
    "column": (list[str], "ROLE=COLUMN", "The column of time, date, symbol, volume, label, ..."),
    "sheet": (str, "NAME", "The workbook's sheet."),
    "dates": (str, "ORDER", "day-first or month-first."),
    "decimal": (str, "MARK", "point or comma."),
    "encoding": (str, "NAME", "utf-8, utf-16 or latin-1."),
    "zone": (str, "ZONE", "The exchange's time zone, such as America/New_York."),
    "stamp_zone": (str, "ZONE", "The zone of stamps that carry none, if not the exchange's."),
    "stamps": (str, "EDGE", "Whether a stamp is its bar's start or end."),
    "hours": (str, "SPANS", "Trading hours, such as 09:30-12:00,13:00-16:00."),
    "window": (str, "SPAN", "The part of each day to compare, such as 10:00-15:58."),
    "bar_seconds": (int, "SECONDS", "The length of the bars to build."),
    "tick": (float, "SIZE", "The price step."),
    "raw": (bool, "", "Keep bad ticks, splits, and short or thin days."),
}


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the reading options in place of its `reading` parameter."""
    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.name != "reading"]
    added = [name for name in _OPTIONS if name not in signature.parameters]
    for name in added:
        kind, metavar, text = _OPTIONS[name]
        flag = "--" + name.replace("_", "-")
        option = Option(flag, metavar=metavar, help=text, rich_help_panel=_HEADING)
        annotation, default = (bool, False) if kind is bool else (kind | None, None)
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=default,
                annotation=Annotated[annotation, option],
            )
        )

    @wraps(command)
    def run(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in added}
        command(**arguments, reading=_reading(options))

    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _reading(options: dict[str, Any]) -> Any:
    # The readers are slow to import, and most simulations read nothing.
    if all(value is None or value is False for value in options.values()):
        return None
    options["column"] = dict(map(_role_and_column, options.get("column") or ()))
    return Reading(**options)


def _role_and_column(text: str) -> tuple[str, str]:
    role, equals, column = text.partition("=")
    if not equals:
        raise SettingError(f"--column takes ROLE=COLUMN, such as volume=Qty, not {text!r}")
    return role.strip(), column
