"""Options and output of the commands that trade."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

Start = Annotated[
    str | None,
    Option("--start", metavar="HH:MM", help="When trading starts.  [default: 30 minutes in]"),
]
End = Annotated[
    str | None, Option("--end", metavar="HH:MM", help="When it ends.  [default: an hour later]")
]
Days = Annotated[int, Option("-n", metavar="DAYS", help="How many paired days.")]
Out = Annotated[Path | None, Option("--out", help="A folder for report.html and result.json.")]


def show(result: Any, as_json: bool) -> None:
    echo(json.dumps(result.content, allow_nan=False) if as_json else repr(result))
