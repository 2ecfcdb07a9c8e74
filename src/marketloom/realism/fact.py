"""A stylised fact: one number for each day or path, with the words that describe it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map

_POINTS_IN_CACHE = 50_000


class Fact(NamedTuple):
    """`low` and `high` say what it means when simulated values fall below or above real ones.

    A `skewed` fact is positive and is best compared by its logarithm.
    """

    name: str
    unit: str
    low: str
    high: str
    skewed: bool = False

    @property
    def negligible(self) -> float:
        """A gap that matters to no one, however alike the real paths are. 5% of a skewed fact."""
        return 0.05 if self.skewed else 0.02 if self.unit in ("correlation", "share") else 0.0


def in_pieces(
    measure: Callable[[Paths], dict[str, np.ndarray]], paths: Paths
) -> dict[str, np.ndarray]:
    """The facts that `measure` gives, on all cores and in pieces that fit the cache."""
    size = max(1, _POINTS_IN_CACHE // paths.values.shape[1])
    firsts = range(0, len(paths), size)
    parts = parallel_map(lambda first: measure(paths[first : first + size]), firsts)
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def fact_matrix(values: Mapping[str, np.ndarray], facts: Mapping[str, Fact]) -> np.ndarray:
    """`values` as (path, fact), with the logarithms of the skewed ones."""
    columns = [np.log(v.clip(min=1e-6)) if facts[key].skewed else v for key, v in values.items()]
    return np.stack(columns, axis=1)
