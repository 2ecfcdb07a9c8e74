from typing import Annotated, Any

from typer import Option

import marketloom
from marketloom.cli import options
from marketloom.cli.reading import with_reading
from marketloom.core.errors import SettingError

# Arguments of the Python function that are not a model's settings.
_NOT_SETTINGS = {"data", "out", "model", "device", "seed", "reading", "overwrite", "penalty"}


@with_reading
def fit(
    data: options.Data,
    out: options.OutFolder,
    model: Annotated[
        str,
        Option(
            metavar="NAME",
            help="sde, spde, gan, garch, bootstrap, gbm, rbergomi, sde-truncated, sde-gan.",
        ),
    ] = "sde",
    length: Annotated[
        int | None,
        Option(
            metavar="POINTS",
            help="Points in each path, its start included.  [default: 64; spde 32]",
        ),
    ] = None,
    history: Annotated[
        int | None, Option(metavar="POINTS", help="Condition on this many past points.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Condition on this column of regimes.")
    ] = None,
    steps: Annotated[
        int | None,
        Option(metavar="COUNT", help="The most training steps.  [default: 1000; gan 2000]"),
    ] = None,
    kernel: Annotated[
        str | None,
        Option(metavar="id|sqr|cexp", help="The static kernel of --model spde.  [default: id]"),
    ] = None,
    jumps: Annotated[bool, Option("--jumps", help="Add jumps to the driving noise.")] = False,
    changes: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="Change a setting of the model, such as width=32."
        ),
    ] = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    *,
    reading: Any,
) -> None:
    """Fit a generator of scenarios to prices or paths. Run it again to resume."""
    settings = options.parse_changes(changes)
    for name in settings.keys() & _NOT_SETTINGS:
        raise SettingError(f"{name} cannot be given with --set")
    named = {
        "length": length,
        "history": history,
        "label": label,
        "steps": steps,
        "kernel": kernel,
        "jumps": jumps or None,
    }
    settings |= {name: value for name, value in named.items() if value is not None}

    result = marketloom.fit(
        data,
        out,
        model=model,
        device=device,
        seed=seed,
        reading=reading,
        overwrite=overwrite,
        **settings,
    )
    options.show(result, as_json)
