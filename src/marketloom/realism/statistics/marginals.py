"""The signature-kernel paper's test: the mean KS distance of 128 against 128 values at five times.

Equal continuous laws give `FLOOR`, not zero.
"""

import numpy as np

FLOOR = 0.1048
_BATCH = 128
_FRACTIONS = (0.1, 0.3, 0.5, 0.7, 0.9)


def tested_steps(points: int) -> list[int]:
    return sorted({max(1, int(points * fraction)) for fraction in _FRACTIONS})


def batch_ks(a: np.ndarray, b: np.ndarray, seed: int, repeats: int = 2000) -> np.ndarray:
    """The mean distance for each column of two (path, column) arrays."""
    random = np.random.default_rng(seed)
    rows = [random.integers(len(side), size=(repeats, _BATCH)) for side in (a, b)]
    drawn = np.hstack([rows[0], len(a) + rows[1]])
    side = np.arange(len(a) + len(b)) >= len(a)
    distances = []
    for column in np.concatenate([a, b]).T:
        # A rank with the side in its lowest bit: one integer sort then orders both.
        keys = (2 * np.unique(column, return_inverse=True)[1] + side).astype(np.int32)
        ordered = np.sort(keys[drawn], axis=1)
        gap = np.abs((2 * (ordered & 1) - 1).cumsum(axis=1, dtype=np.int16))[:, :-1]
        last_of_ties = np.diff(ordered >> 1, axis=1) != 0
        distances.append((gap * last_of_ties).max(axis=1).mean() / _BATCH)
    return np.array(distances)
