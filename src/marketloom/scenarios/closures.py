"""A night or a weekend is not one step of intraday data, so its jump is cut out."""

import numpy as np

from marketloom.core.paths import Paths


def joined(data: Paths) -> tuple[Paths, np.ndarray]:
    """`data` without its closures, still ending where it did, and the points that it kept."""
    kept = np.flatnonzero(
        np.r_[True, ~getattr(data, "closures", np.zeros(data.values.shape[1] - 1, bool))]
    )
    if len(kept) == data.values.shape[1]:
        return data, kept
    cut = data.without_closures()  # type: ignore[attr-defined]
    last, end = cut.values[:, -1:], data.values[:, -1:]
    positive = (data.values > 0).all(axis=(0, 1))
    values = np.where(
        positive, cut.values * end / np.where(positive, last, 1), cut.values - last + end
    )
    values[:, -1:] = end
    return Paths(
        values, cut.times - cut.times[-1] + data.times[-1], data.channels, data.dates
    ), kept
