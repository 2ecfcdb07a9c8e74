"""What is measured on (window, time, position) values of a field, pooled over windows and times."""

import numpy as np

from marketloom.realism.statistics.series import ratio

LAGS = (1, 4, 16)


def field_measures(values: np.ndarray, book: bool) -> dict[str, float]:
    """Figures by name. A name that starts with `correlation` or `share` has no units."""
    centred = values - values.mean(axis=(0, 1))
    moves = np.diff(values, axis=1)
    measures = {
        "mean": values.mean(),
        "standard deviation": centred.std(),
        "mean absolute change in a step": np.abs(moves).mean(),
        "share of values unchanged in a step": np.mean(moves == 0),
    }
    for lag in (lag for lag in LAGS if lag < values.shape[1]):
        name = f"correlation over {lag} step{'s' * (lag > 1)}"
        measures[name] = _correlation(centred[:, :-lag], centred[:, lag:])
    measures["correlation between neighbours"] = _correlation(centred[..., :-1], centred[..., 1:])
    if book:
        measures["mean absolute imbalance"] = np.abs(imbalance(values)).mean()
    return measures


def memory(values: np.ndarray) -> np.ndarray:
    """The correlation at each lag from 1 to 32 steps, or as many as there are."""
    centred = values - values.mean(axis=(0, 1))
    lags = range(1, min(values.shape[1], 33))
    return np.array([_correlation(centred[:, :-lag], centred[:, lag:]) for lag in lags])


def across_positions(values: np.ndarray) -> np.ndarray:
    """The matrix of correlations between positions."""
    rows = values.reshape(-1, values.shape[-1])
    rows = rows - rows.mean(axis=0)
    products = rows.T @ rows
    return ratio(products, np.sqrt(np.outer(products.diagonal(), products.diagonal())))


def imbalance(sizes: np.ndarray) -> np.ndarray:
    """(bids - asks) / (bids + asks), over all the levels."""
    bids, asks = (side.sum(axis=-1) for side in np.split(sizes, 2, axis=-1))
    return ratio(bids - asks, bids + asks)


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Of centred values: the mean over the positions that vary."""
    both, own, other = (np.einsum("wtx,wtx->x", *pair) for pair in ((a, b), (a, a), (b, b)))
    scale = np.sqrt(own * other)
    return float(ratio(both, scale).sum() / max(np.count_nonzero(scale), 1))
