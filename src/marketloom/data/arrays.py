"""Two steps on arrays that reading and cutting both need."""

import numpy as np


def last_of_runs(keys: np.ndarray) -> np.ndarray:
    """The index of the last of each run of equal keys."""
    return np.flatnonzero(np.append(keys[1:] != keys[:-1], len(keys) > 0))


def carried_forward(values: np.ndarray) -> np.ndarray:
    """Each NaN replaced by the last number before it along the last axis, if there is one."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    source = np.where(missing, 0, np.arange(values.shape[-1]))
    return np.take_along_axis(values, np.maximum.accumulate(source, axis=-1), axis=-1)
