from pathlib import Path
from typing import Annotated, Any

from typer import Option

import marketloom
from marketloom.cli import options
from marketloom.cli.reading import with_reading
from marketloom.core.errors import SettingError
lazy from marketloom.calibration import BUDGET


@with_reading
def calibrate(
    data: options.Data,
    out: options.OutFolder,
    market: Annotated[
        str | None, Option(metavar="PRESET|FILE", help="paper, abides, equity or a TOML file.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=LOW:HIGH",
            help="A setting to fit; repeat for several. NAME alone takes a default range, and "
            "NAME=A,B,C gives a grid its values.",
        ),
    ] = None,
    objective: Annotated[
        str,
        Option(metavar="NAME", help="signature, moments, features or discriminator."),
    ] = "signature",
    gan: Annotated[
        Path | None, Option(metavar="FOLDER", help="A fitted GAN; by default one is trained.")
    ] = None,
    search: Annotated[str, Option(metavar="NAME", help="cma or grid.")] = "cma",
    budget: Annotated[
        int | None,
        Option(
            metavar="DAYS", help="About how many days the search may simulate.  [default: 3000]"
        ),
    ] = None,
    holdout: Annotated[
        float, Option(metavar="SHARE", help="The share of dates held back for the report.")
    ] = 0.25,
    by: Annotated[
        str | None,
        Option(metavar="PART", help="Calibrate each symbol, file, week, month or year apart."),
    ] = None,
    device: options.Device = "auto",
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    *,
    reading: Any,
) -> None:
    """Fit an order-book market to intraday bars, and write the model and a report."""
    ranges = _parse_ranges(vary or [])

    result = marketloom.calibrate(
        data,
        out=out,
        market=market,
        vary=ranges,
        objective=objective,
        gan=gan,
        search=search,
        budget=BUDGET if budget is None else budget,
        holdout=holdout,
        by=by,
        device=device,
        scheduler=scheduler,
        seed=seed,
        reading=reading,
        overwrite=overwrite,
    )
    options.show(result, as_json)


def _parse_ranges(texts: list[str]) -> dict[str, list[float] | None]:
    ranges: dict[str, list[float] | None] = {}
    for option in texts:
        name, equals, text = (part.strip() for part in option.partition("="))
        if name in ranges:
            raise SettingError(f"--vary gives {name} twice")
        is_range = ":" in text
        try:
            values = [float(value) for value in text.split(":" if is_range else ",")]
        except ValueError:
            values = []
        if equals and (len(values) != 2 if is_range else len(values) < 3):
            raise SettingError(f"--vary takes NAME=LOW:HIGH or NAME=A,B,C,..., not {option!r}")
        ranges[name] = [int(v) if v.is_integer() else v for v in values] if equals else None
    return ranges
