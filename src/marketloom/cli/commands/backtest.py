import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

from typer import Option

import marketloom
from marketloom.cli import options, trading
from marketloom.cli.reading import with_reading


@with_reading
def backtest(
    model: options.ModelName,
    strategy: Annotated[
        list[str] | None,
        Option(
            "--strategy",
            metavar="NAME|FILE.py:CLASS",
            help="twap (the default), vwap, pov, almgren-chriss, passive or your own. "
            "Parameters follow commas: pov,rate=0.05. Repeat it to compare strategies.",
        ),
    ] = None,
    quantity: Annotated[
        str | None,
        Option(
            "--quantity",
            metavar="SHARES",
            help="How much to buy; negative sells. 2% is that much of a usual day's volume.",
        ),
    ] = None,
    start: trading.Start = None,
    end: trading.End = None,
    n: trading.Days = 200,
    interval: Annotated[
        float | None,
        Option(
            "--interval", metavar="SECONDS", help="The time between slices.  [default: 1 to 30]"
        ),
    ] = None,
    latency_ms: Annotated[
        float, Option("--latency-ms", metavar="MS", help="The one-way delay to the exchange.")
    ] = 1.0,
    together: Annotated[
        bool, Option("--together", help="Trade all strategies at once in one market.")
    ] = False,
    changes: options.Changes = None,
    fundamental: options.Fundamental = None,
    seed: options.Seed = 0,
    first_day: Annotated[
        int, Option("--first-day", metavar="NUMBER", help="The number of the first day.")
    ] = 0,
    scheduler: options.Scheduler = None,
    out: trading.Out = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    *,
    reading: Any,
) -> None:
    """Test trading strategies in a market that reacts to them."""
    # What a strategy prints must not end up inside the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = marketloom.backtest(
            model,
            strategy or "twap",
            quantity,
            start=start,
            end=end,
            n=n,
            interval=interval,
            latency_ms=latency_ms,
            together=together,
            changes=options.parse_changes(changes),
            fundamental=fundamental,
            reading=reading,
            seed=seed,
            first_day=first_day,
            scheduler=scheduler,
            out=out,
            overwrite=overwrite,
        )
    options.show(result, as_json)
