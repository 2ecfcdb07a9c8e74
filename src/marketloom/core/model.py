"""The one model interface, and the checks on its arguments."""

from numbers import Integral
from typing import Protocol, TypeGuard, runtime_checkable

from marketloom.core.errors import SettingError
from marketloom.core.paths import Paths

MAX_SAMPLE_VALUES = 10**9


@runtime_checkable
class Model(Protocol):
    """Anything that produces paths."""

    def sample(self, n: int, *, seed: int, start: int = 0) -> Paths:
        """Paths `start` to `start + n - 1`. Path i depends only on `(seed, i)`."""
        ...


def is_model(given: object) -> TypeGuard[Model]:
    """Data frames have a method called `sample` too, but are not models."""
    return isinstance(given, Model) and not hasattr(given, "shape")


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
