import json
from typing import Any

import typer

from marketloom.cli.options import Data, Json
from marketloom.cli.reading import with_reading


@with_reading
def inspect(data: Data, as_json: Json = False, *, reading: Any) -> None:
    """Say what the data holds, and what was chosen, dropped and filled in reading it."""
    from marketloom.jobs.inspect import inspect as run

    result = run(data, reading=reading)
    if as_json:
        typer.echo(json.dumps(result, indent=2, allow_nan=False))
    else:
        typer.echo("\n\n".join(map(_describe, result["series"])))


def _describe(series: dict[str, Any]) -> str:
    every = f" every {series['bar_seconds']:g} s" if series.get("bar_seconds") else ""
    lines = [
        f"{series['name']}: {series['rows']:,} rows of {series['kind']}{every}",
        f"  from      {series['start']}  {series['first_price']:.10g}",
        f"  to        {series['end']}  {series['last_price']:.10g}",
        f"  channels  {', '.join(series['channels'])}",
    ]
    if days := series.get("trading_days"):
        lines.append(f"  days      {days['count']:,}, of {days['returns']:,} returns each")
    lines += [f"  - {note}" for note in series["notes"]]
    # Names come from files, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
