"""A night or a weekend is not one step of intraday data, so its jump is cut out."""

import numpy as np

from marketloom.core.paths import Paths


def joined(data: Paths) -> tuple[Paths, np.ndarray]:
    """`data` without its closures, still ending where it did, and the points that it kept.

    The time of each closure is cut out too. Only a `data.Timeline` knows of any.
    """
    kept = np.arange(data.values.shape[1])
    if not np.any(shut := getattr(data, "closures", False)):
        return data, kept
    cut = data.without_closures()  # type: ignore[attr-defined]
    last, end = cut.values[:, -1:], data.values[:, -1:]
    positive = (data.values > 0).all(axis=(0, 1))
    scaled = cut.values * end / np.where(positive, last, 1)
    values = np.where(positive, scaled, cut.values - last + end)
    values[:, -1:] = end
    times = cut.times - cut.times[-1] + data.times[-1]
    return Paths(values, times, data.channels, data.dates), kept[np.r_[True, np.logical_not(shut)]]
