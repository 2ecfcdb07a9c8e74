"""Numbers, lists and names as a reader wants them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

_NEAR_ZERO = ("correlation", "share", "0 if symmetric", "x the day's mean")


def number(value: Any, digits: int = 3) -> str:
    """A number to `digits` significant figures, without exponents where it can; text as it is."""
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, str):
        return value
    if isinstance(value, int) or value == 0:
        return f"{int(value):,}"
    if not 1e-6 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def in_unit(value: float | None, unit: str, digits: int = 3) -> str:
    """`number`, but with fixed decimals in units where a value near zero needs no more."""
    return f"{value:z.3f}" if unit in _NEAR_ZERO and value is not None else number(value, digits)


def date_span(dates: np.ndarray | None) -> str:
    """The first and last date in brackets, to follow a noun."""
    if dates is None:
        return ""
    return f" ({' to '.join(np.unique(np.sort(dates)[[0, -1]].astype('M8[D]')).astype(str))})"


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 6) -> str:
    """The first few items, for a message of one line."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(" ".join(str(item).split())[:60] for item in items[:most]) + rest


def shared_notes(notes: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Each of several names' notes once, after the names that have it unless all do."""
    holders: dict[str, list[str]] = {}
    everyone = list(notes)
    for name, own in everyone:
        for note in own:
            holders.setdefault(note, []).append(name)
    return [n if len(by) == len(everyone) else f"{listed(by, 3)}: {n}" for n, by in holders.items()]


def printable(line: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
