from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from marketloom.cli.options import Overwrite, Seed

_FOLDER = "marketloom-demo"


def demo(
    out: Annotated[
        Path | None, Option(help=f"The folder to write; by default {_FOLDER}, numbered if taken.")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Calibrate to days simulated from hidden parameters, and show truth beside estimate."""
    from marketloom.jobs.demo import demo as run

    folders = (Path(f"{_FOLDER}-{number}" if number > 1 else _FOLDER) for number in count(1))
    out = out or next(folder for folder in folders if overwrite or not folder.exists())
    echo(run(out, seed=seed, overwrite=overwrite))
