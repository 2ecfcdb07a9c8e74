from typing import Annotated, Any

from typer import Option, echo

import marketloom
from marketloom.cli import options
from marketloom.cli.reading import with_reading


@with_reading
def tape(
    model: options.ModelName,
    out: options.OutFolder,
    n: Annotated[int, Option("-n", metavar="DAYS", help="How many days.")] = 1,
    format: Annotated[
        str, Option("--format", metavar="NAME", help="parquet or lobster.")
    ] = "parquet",
    levels: Annotated[
        int, Option("--levels", metavar="COUNT", help="The price levels on each side.")
    ] = 10,
    changes: options.Changes = None,
    fundamental: options.Fundamental = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    *,
    reading: Any,
) -> None:
    """Write a market's trades, quotes and depth, or its LOBSTER files."""
    marketloom.tape(
        model,
        n,
        out,
        format=format,
        levels=levels,
        seed=seed,
        changes=options.parse_changes(changes),
        fundamental=fundamental,
        reading=reading,
        overwrite=overwrite,
    )
    echo(f"Wrote {out}")
