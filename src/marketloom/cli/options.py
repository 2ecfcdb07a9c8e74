"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from marketloom.core.errors import SettingError

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Data files, or folders of them.")]
ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model folder, a market's TOML file or a preset.")
]
OutFolder = Annotated[Path, Option("--out", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Seed = Annotated[int, Option("--seed", help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
Device = Annotated[
    str,
    Option("--device", metavar="NAME", help="auto, cpu or cuda, for neural models. auto is cpu."),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting, such as noise.count=2000."),
]
Fundamental = Annotated[
    Path | None,
    Option("--fundamental", metavar="MODEL|DATA", help="Prices for the market's value to follow."),
]


def parse_changes(changes: list[str] | None) -> dict[str, Any]:
    """`--set` options as a table. A value is TOML or, failing that, plain text."""
    import tomllib

    table = {}
    for change in changes or ():
        name, equals, text = change.partition("=")
        if not equals:
            raise SettingError(f"--set takes NAME=VALUE, not {change!r}")
        try:
            table[name.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            table[name.strip()] = text.strip()
    return table
