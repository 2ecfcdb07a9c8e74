from typing import Annotated, Any

from typer import Option, echo

from marketloom.cli.options import Data, Device, OutFolder, Overwrite, Seed, parse_changes
from marketloom.cli.reading import with_reading


@with_reading
def fit(
    data: Data,
    out: OutFolder,
    model: Annotated[
        str,
        Option(
            metavar="NAME",
            help="sde, spde, gan, garch, bootstrap, gbm, rbergomi, sde-truncated, sde-gan.",
        ),
    ] = "sde",
    length: Annotated[
        int | None,
        Option(metavar="POINTS", help="Points in each path, its start included (64; spde 32)."),
    ] = None,
    history: Annotated[
        int | None, Option(metavar="POINTS", help="Condition on this many past points.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Condition on this column of regimes.")
    ] = None,
    steps: Annotated[int | None, Option(metavar="COUNT", help="The most training steps.")] = None,
    kernel: Annotated[
        str | None, Option(metavar="id|sqr|cexp", help="The static kernel of --model spde (id).")
    ] = None,
    jumps: Annotated[bool, Option("--jumps", help="Add jumps to the driving noise.")] = False,
    changes: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="Another setting: solver, hidden, width, depth."
        ),
    ] = None,
    device: Device = "auto",
    seed: Seed = 0,
    overwrite: Overwrite = False,
    *,
    reading: Any,
) -> None:
    """Fit a generator of scenarios to prices or paths. Run it again to resume."""
    from marketloom.core.errors import SettingError
    from marketloom.jobs.fit import fit as run

    options = parse_changes(changes)
    for name in options.keys() & {
        "data",
        "out",
        "model",
        "device",
        "seed",
        "reading",
        "overwrite",
        "penalty",
    }:
        raise SettingError(f"{name} cannot be given with --set")
    named = {
        "length": length,
        "history": history,
        "label": label,
        "steps": steps,
        "device": device,
        "kernel": kernel,
        "jumps": jumps or None,
    }
    options |= {name: value for name, value in named.items() if value is not None}
    echo(run(data, out, model=model, seed=seed, reading=reading, overwrite=overwrite, **options))
