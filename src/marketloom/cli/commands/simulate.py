from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

import marketloom
from marketloom.cli import options
from marketloom.cli.reading import with_reading
from marketloom.core.errors import SettingError


@with_reading
def simulate(
    model: options.ModelName,
    n: Annotated[int, Option("-n", metavar="COUNT", help="How many days or paths.")],
    out: Annotated[Path, Option("--out", metavar="FILE", help="A .csv or .parquet file.")],
    more: options.MoreData = None,
    changes: options.Changes = None,
    given: Annotated[
        list[Path] | None,
        Option("--given", metavar="DATA...", help="Recent data to continue from."),
    ] = None,
    fundamental: options.Fundamental = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    *,
    reading: Any,
) -> None:
    """Draw new trading days or paths from a model."""
    if more and not given:
        raise SettingError(f"simulate takes one MODEL; if {more[0]} is data, put --given before it")

    marketloom.simulate(
        model,
        n,
        out,
        seed=seed,
        changes=options.parse_changes(changes),
        given=given and [*given, *(more or ())],
        fundamental=fundamental,
        reading=reading,
        device=device,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    echo(f"Wrote {out}")
