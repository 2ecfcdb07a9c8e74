from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import marketloom
from marketloom.cli import options
from marketloom.cli.reading import with_reading


@with_reading
def evaluate(
    model: Annotated[
        str, Argument(metavar="MODEL|FILE", help="A model folder, TOML file, preset or data file.")
    ],
    against: Annotated[
        list[Path], Option("--against", metavar="DATA...", help="Real data: files or folders.")
    ],
    out: options.OutFolder,
    more: options.MoreData = None,
    n: Annotated[
        int | None, Option("-n", metavar="COUNT", help="How many days or paths to draw.")
    ] = None,
    length: Annotated[int | None, Option(metavar="POINTS", help="Points in each path.")] = None,
    changes: options.Changes = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    *,
    reading: Any,
) -> None:
    """Compare a model, or a file of simulated data, with real data and write a report."""
    result = marketloom.evaluate(
        model,
        [*against, *(more or ())],
        out=out,
        n=n,
        length=length,
        changes=options.parse_changes(changes),
        device=device,
        seed=seed,
        reading=reading,
        overwrite=overwrite,
    )
    options.show(result, as_json)
