import json
from typing import Any

import typer

import marketloom
from marketloom.cli.options import Data, Json
from marketloom.cli.reading import with_reading


@with_reading
def inspect(data: Data, as_json: Json = False, *, reading: Any) -> None:
    """Say what the data holds, and what was chosen, dropped and filled in reading it."""
    result = marketloom.inspect(data, reading=reading)
    typer.echo(json.dumps(result, indent=2, allow_nan=False) if as_json else repr(result))
