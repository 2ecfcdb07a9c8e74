"""The one model interface."""

from typing import Protocol, TypeGuard, runtime_checkable

from marketloom.core.paths import Paths


@runtime_checkable
class Model(Protocol):
    """Anything that produces paths."""

    def sample(self, n: int, *, seed: int, start: int = 0) -> Paths:
        """Paths `start` to `start + n - 1`. Path i depends only on `(seed, i)`."""
        ...


def is_model(given: object) -> TypeGuard[Model]:
    """Data frames have a method called `sample` too, but are not models."""
    return isinstance(given, Model) and not hasattr(given, "shape")
