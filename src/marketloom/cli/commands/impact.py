from typing import Annotated

from typer import Option

import marketloom
from marketloom.cli import options, trading
lazy from marketloom.execution import PARTICIPATIONS, SIZES


def impact(
    model: options.ModelName,
    sizes: Annotated[
        list[str] | None,
        Option(
            "--size",
            metavar="SHARE",
            help="Of daily volume, as 2% or 0.02; repeat it.  [default: 0.1% to 10%]",
        ),
    ] = None,
    participations: Annotated[
        list[str] | None,
        Option(
            "--participation",
            metavar="SHARE",
            help="Of the volume meanwhile.  [default: 2% to 25%]",
        ),
    ] = None,
    start: trading.Start = None,
    end: trading.End = None,
    n: trading.Days = 100,
    changes: options.Changes = None,
    seed: options.Seed = 0,
    scheduler: options.Scheduler = None,
    out: trading.Out = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Measure price impact against order size and participation, and its decay."""
    result = marketloom.impact(
        model,
        sizes=sizes or SIZES,
        participations=participations or PARTICIPATIONS,
        start=start,
        end=end,
        n=n,
        changes=options.parse_changes(changes),
        seed=seed,
        scheduler=scheduler,
        out=out,
        overwrite=overwrite,
    )
    options.show(result, as_json)
