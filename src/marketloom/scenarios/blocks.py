"""Paths are drawn in blocks with fixed bounds, so a path is the same however it is asked for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Share(NamedTuple):
    """A block's `random` stream, its paths that are `kept`, and their `rows` in the sample."""

    random: np.random.Generator
    kept: slice
    rows: slice


def shares(n: int, seed: int, start: int, size: int) -> Iterator[Share]:
    """The blocks of `size` that hold paths `start` to `start + n - 1`."""
    for number in range(start // size, (start + n - 1) // size + 1):
        first = number * size
        low, high = max(first, start), min(first + size, start + n)
        random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number,)))
        yield Share(random, slice(low - first, high - first), slice(low - start, high - start))
