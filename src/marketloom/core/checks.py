"""Checks of arguments, each of which refuses a bad one by name."""

from numbers import Integral, Real
from typing import Any

from marketloom.core.errors import SettingError

MAX_SAMPLE_VALUES = 10**9


def is_number(value: Any) -> bool:
    return type(value) in (int, float) or (isinstance(value, Real) and not isinstance(value, bool))


def check_number(name: str, value: Any, low: float, high: float) -> float:
    """`value` as a float, refused by name unless it is a number in range."""
    if not (is_number(value) and low <= value <= high):
        raise SettingError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def check_whole(name: str, value: int, low: int, high: int) -> int:
    """`value` as an int, refused by name unless it is a whole number in range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= value <= high:
        raise SettingError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def check_seed(seed: int) -> int:
    """Any unsigned 64-bit number is a seed."""
    return check_whole("seed", seed, 0, 2**64 - 1)


def check_sample(n: int, seed: int, start: int, values_per_path: int) -> None:
    """Refuse a call of `sample` that is malformed or would not fit in memory."""
    check_seed(seed)
    check_whole("start", start, 0, 2**40)
    check_whole("the number of paths in memory", n, 1, MAX_SAMPLE_VALUES // values_per_path)
