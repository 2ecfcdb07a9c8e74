"""A first-order vector autoregression with bootstrapped residuals: the yardstick for fields."""

import numpy as np


def autoregression_draws(
    before: np.ndarray, after: np.ndarray, first: np.ndarray, shape: tuple[int, int], seed: int
) -> np.ndarray:
    """(case, draw, time, position) paths from each of the (case, position) `first` fields.

    Args:
        before, after: (step, position) pairs to fit by least squares.
        shape: the numbers of draws and of times, the first included.
    """
    centre = before.mean(axis=0)
    inputs = np.column_stack([before - centre, np.ones(len(before))])
    coefficients = np.linalg.lstsq(inputs, after, rcond=1e-9)[0]
    # Whole rows are drawn, which keeps the dependence between positions.
    shocks = after - inputs[:, :-1] @ coefficients[:-1]
    random, (draws, times) = np.random.default_rng(seed), shape
    fields = [np.repeat(first[:, None], draws, axis=1)]
    for _ in range(times - 1):
        rows = random.integers(len(shocks), size=(len(first), draws))
        fields.append((fields[-1] - centre) @ coefficients[:-1] + shocks[rows])
    return np.stack(fields, axis=2)
