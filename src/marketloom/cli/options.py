"""Options that mean the same in every command, and the one way to print a result."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from marketloom.core.assignments import parse_assignments

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Data files, or folders of them.")]
# An option takes one value, so the rest of `--against A B C` or `--given A B C` arrives here.
MoreData = Annotated[list[Path] | None, Argument(hidden=True, metavar="DATA")]
ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model folder, a market's TOML file or a preset.")
]
OutFolder = Annotated[Path, Option("--out", metavar="FOLDER", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Seed = Annotated[
    int, Option("--seed", metavar="NUMBER", help="The same seed gives the same result.")
]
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
    return parse_assignments(changes or ())


def show(result: Any, as_json: bool) -> None:
    """Print a job's `Result` as its summary, or as its `result.json`."""
    echo(json.dumps(result.content, allow_nan=False) if as_json else repr(result))
