"""Statistics of each row of a (path, time) array. Where one is undefined it is zero, never NaN."""

from collections.abc import Iterable

import numpy as np


def ratio(top: np.ndarray, bottom: np.ndarray | float) -> np.ndarray:
    """`top / bottom`, and zero where `bottom` is."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom != 0)


def filled(values: np.ndarray, axis: int, otherwise: float) -> np.ndarray:
    """Each missing value becomes the mean of the others along `axis`, or else `otherwise`."""
    known = np.isfinite(values)
    count = known.sum(axis, keepdims=True)
    mean = ratio(values.sum(axis, where=known, keepdims=True), count)
    return np.where(known, values, np.where(count, mean, otherwise))


def mean_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.vecdot(a, b) / max(a.shape[-1], 1)


def standardised(rows: np.ndarray) -> np.ndarray:
    """Rows of mean zero and variance one. A row that is constant but for rounding becomes zero."""
    mean = rows.mean(axis=-1)
    centred = rows - mean[..., None]
    deviation = np.sqrt(mean_product(centred, centred))
    centred *= ratio(deviation > 1e-9 * np.abs(mean), deviation)[..., None]
    return centred


def standardised_together(rows: np.ndarray) -> np.ndarray:
    """(..., path, time) values of mean zero and variance one over all paths, not within each."""
    return standardised(rows.reshape(*rows.shape[:-2], -1)).reshape(rows.shape)


def lagged(a: np.ndarray, b: np.ndarray, lag: int) -> np.ndarray:
    """The mean of a[t] b[t + lag]: for standardised rows, their correlation at that lag."""
    if lag < 0:
        return lagged(b, a, -lag)
    return mean_product(a[:, : max(a.shape[1] - lag, 0)], b[:, lag:])


def by_lag(a: np.ndarray, b: np.ndarray, lags: Iterable[int]) -> np.ndarray:
    """`lagged` as (path, lag)."""
    return np.stack([lagged(a, b, lag) for lag in lags], axis=1)


def over_lags(a: np.ndarray, b: np.ndarray, first: int, last: int) -> np.ndarray:
    """The mean of `lagged` over those lags from `first` to `last` that fit in a row."""
    lags = range(first, max(first, min(last, a.shape[1] // 2)) + 1)
    return by_lag(a, b, lags).mean(axis=1)


def kurtosis(rows: np.ndarray) -> np.ndarray:
    """The fourth moment about zero over the squared second: 3 for a normal law."""
    squares = rows * rows
    return ratio(mean_product(squares, squares), squares.mean(axis=-1) ** 2)


def variation(rows: np.ndarray) -> np.ndarray:
    """Standard deviation over mean."""
    mean = rows.mean(axis=1)
    centred = rows - mean[:, None]
    return ratio(np.sqrt(mean_product(centred, centred)), mean)


def stretch_means(rows: np.ndarray, count: int) -> np.ndarray:
    """The means of `count` successive stretches of each row; short rows repeat their points."""
    starts = np.arange(count) * rows.shape[1] // count
    lengths = np.diff(starts, append=rows.shape[1]).clip(min=1)
    return np.add.reduceat(rows, starts, axis=1) / lengths
