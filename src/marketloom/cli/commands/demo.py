from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

import marketloom
from marketloom.cli import options

_FOLDER = "marketloom-demo"


def demo(
    out: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help=f"The folder to write; by default {_FOLDER}, numbered if taken."
        ),
    ] = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Calibrate to days simulated from hidden parameters, and show truth beside estimate."""
    folders = (Path(f"{_FOLDER}-{number}" if number > 1 else _FOLDER) for number in count(1))
    out = out or next(folder for folder in folders if overwrite or not folder.exists())
    options.show(marketloom.demo(out, seed=seed, overwrite=overwrite), as_json)
