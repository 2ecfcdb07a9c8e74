"""Numbers as a reader wants them."""

import math
from typing import Any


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


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
