from typing import Annotated

from typer import Option

from marketloom.cli import options, trading


def impact(
    model: options.ModelName,
    sizes: Annotated[
        list[float] | None,
        Option("--size", help="A share of daily volume; repeat it.  [default: 0.001 to 0.1]"),
    ] = None,
    participations: Annotated[
        list[float] | None,
        Option("--participation", help="A share of volume meanwhile.  [default: 0.02 to 0.25]"),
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
    from marketloom.execution import PARTICIPATIONS, SIZES
    from marketloom.jobs.impact import impact

    result = impact(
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
    trading.show(result, as_json)
