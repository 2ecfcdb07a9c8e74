"""Give simulated and real paths the same channels, and refuse those that mean different things."""

from dataclasses import replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.core.words import listed
from marketloom.data.matrix import FEWEST_COLUMNS
from marketloom.jobs.evaluating.shapes import (
    as_paths,
    is_number_only,
    price_among,
    tell,
    usual_step,
)

_MOST_BELOW_ZERO = 0.1
_SPACING_SLACK = 2


def matched(simulated: Paths, real: Paths, notes: list[str]) -> tuple[Paths, Paths]:
    """Simulated data and real data with the same channels, as prices."""
    if len(real.channels) == 1 < len(simulated.channels):
        simulated = _of_one_asset(simulated, real.channels[0], notes)
    if len(simulated.channels) == len(real.channels) and _are_numbered(simulated.channels):
        simulated = named_like(simulated, real.channels, notes)
    real = named_like(real, simulated.channels, notes)
    if real.values.min() > 0 and (share := np.mean(simulated.values <= 0)) > _MOST_BELOW_ZERO:
        raise DataError(
            f"the real values are prices, but {share:.0%} of the simulated ones are zero or less; "
            "if they are returns or standardised, turn them into prices first"
        )
    if not _are_returns(real):
        return simulated, real
    if simulated.values.min() > 0:
        raise DataError("the real values are returns and the simulated ones prices; give one kind")
    tell(notes, "took the values on both sides as returns, and summed them into paths")
    return _summed(simulated), _summed(real)


def named_like(paths: Paths, channels: tuple[str, ...], notes: list[str]) -> Paths:
    """Series are matched by name, or by order where one side's are only numbered."""
    if paths.channels == channels:
        return paths
    if not (missing := [name for name in channels if name not in paths.channels]):
        return replace(paths, values=paths.select(channels).values, channels=channels)
    by_order = len(channels) == 1 or _are_numbered(channels) or _are_numbered(paths.channels)
    if len(paths.channels) != len(channels) or not by_order:
        raise DataError(
            f"the simulated paths have {listed(missing, 5)}, but the real data has "
            f"{listed(paths.channels, 5)}; give the same series, or pick one with --symbol"
        )
    if len(channels) > 1:
        tell(notes, f"took {listed(paths.channels, 5)} as {listed(channels, 5)}, in that order")
    return replace(paths, channels=channels)


def check_spacing(simulated: Paths, real: Paths) -> None:
    if real.dates is None or simulated.dates is None:
        return
    if not 1 / _SPACING_SLACK < usual_step(real) / usual_step(simulated) < _SPACING_SLACK:
        raise DataError(
            f"the real points are {usual_step(real):,g} s apart and the simulated ones "
            f"{usual_step(simulated):,g} s; give data of the same spacing, or merge finer bars "
            "with --bar-seconds"
        )


def _of_one_asset(simulated: Paths, name: str, notes: list[str]) -> Paths:
    channels = simulated.channels
    if price := name if name in channels else price_among(channels):
        tell(notes, f"of the simulated columns, compared only {price}")
        return replace(simulated, values=simulated.select([price]).values, channels=(price,))
    if isinstance(simulated, Timeline) and len(channels) >= FEWEST_COLUMNS:
        return as_paths(simulated, "simulated", notes)
    raise DataError(
        f"the real data has one series and the simulated data has {listed(channels, 5)}; keep one "
        f"of those or, if each is a path, give {FEWEST_COLUMNS} or more"
    )


def _are_numbered(channels: tuple[str, ...]) -> bool:
    return all(map(is_number_only, channels))


def _are_returns(paths: Paths) -> bool:
    """A level lies nearer to its last value than to zero; a return does not."""
    size, step = (
        np.abs(x).mean(axis=(0, 1)) for x in (paths.values, np.diff(paths.values, axis=1))
    )
    return bool((step > size).all() and paths.values.min() < 0)


def _summed(returns: Paths) -> Paths:
    return replace(returns, values=returns.values.cumsum(axis=1))
