"""A stylised fact: one number for each day or path, with the words that describe it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Fact(NamedTuple):
    """`low` and `high` say what it means when simulated values fall below or above real ones.

    A `skewed` fact is positive and is best compared by its logarithm.
    """

    name: str
    unit: str
    low: str
    high: str
    skewed: bool = False


def fact_matrix(values: Mapping[str, np.ndarray], facts: Mapping[str, Fact]) -> np.ndarray:
    """`values` as (path, fact), with the logarithms of the skewed ones."""
    columns = [np.log(v.clip(min=1e-6)) if facts[key].skewed else v for key, v in values.items()]
    return np.stack(columns, axis=1)
