"""Options of the commands that trade."""

from pathlib import Path
from typing import Annotated

from typer import Option

Start = Annotated[
    str | None,
    Option("--start", metavar="HH:MM", help="When trading starts.  [default: 30 minutes in]"),
]
End = Annotated[
    str | None, Option("--end", metavar="HH:MM", help="When it ends.  [default: an hour later]")
]
Days = Annotated[int, Option("-n", metavar="DAYS", help="How many paired days.")]
Out = Annotated[
    Path | None, Option("--out", metavar="FOLDER", help="A folder for report.html and result.json.")
]
