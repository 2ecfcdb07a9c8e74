"""A two-sample test: could two sets of paths have come from one law?

If they did, every split of the pooled paths into sets of the same sizes is equally likely. So the
rank of the observed MMD among those of random splits is a p-value, valid at any sample size.
"""

from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.arrays import Array, as_paths, to_numpy
from marketloom.signature.scores import Static, gram

_SPLITS_AT_ONCE = 256


class TwoSampleTest(NamedTuple):
    """The unbiased squared `mmd`, its `p_value`, and the `null` values from the random splits."""

    mmd: float
    p_value: float
    null: np.ndarray


def two_sample_test(
    x: Array,
    y: Array,
    static_kernel: Static = None,
    *,
    permutations: int = 999,
    seed: int = 0,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> TwoSampleTest:
    """Test whether `x` and `y` share a law. The paths must be independent of each other."""
    if not isinstance(permutations, int | np.integer) or permutations < 1:
        raise SettingError(f"permutations must be a whole number from 1, not {permutations!r}")
    x, y = as_paths(x, "x"), as_paths(y, "y")
    for name, paths in (("x", x), ("y", y)):
        if paths.ndim != 3 or len(paths) < 2:
            raise DataError(
                f"{name} must be (paths, points, channels) with at least two paths, "
                f"not {tuple(paths.shape)}"
            )
    between, of_x, of_y = (
        to_numpy(gram(a, b, static_kernel, tolerance=tolerance, dyadic_order=dyadic_order))
        for a, b in ((x, y), (x, x), (y, y))
    )
    pooled = np.block([[of_x, between], [between.T, of_y]]).astype(np.float64)
    # A split that equals the observed one must count, however its sum was rounded.
    rounding = 1e-13 * abs(pooled).mean()
    pooled -= pooled.mean()  # changes no MMD, and keeps the sums small
    np.fill_diagonal(pooled, 0)

    in_x, random = np.arange(len(pooled)) < len(x), np.random.default_rng(seed)
    in_smaller = in_x if len(x) <= len(y) else ~in_x
    observed, null = _mmds(pooled, in_smaller[None])[0], np.empty(permutations)
    for start in range(0, permutations, _SPLITS_AT_ONCE):
        batch = null[start : start + _SPLITS_AT_ONCE]
        batch[:] = _mmds(pooled, random.permuted(np.tile(in_smaller, (len(batch), 1)), axis=1))
    as_large = np.count_nonzero(null >= observed - rounding)
    return TwoSampleTest(float(observed), float(1 + as_large) / (1 + permutations), null)


def _mmds(pooled: np.ndarray, in_smaller: np.ndarray) -> np.ndarray:
    """The MMD of each split, given as a row that marks its smaller set."""
    marks, totals = in_smaller.astype(np.float64), pooled.sum(1)
    m, n = marks[0].sum(), len(pooled) - marks[0].sum()
    smaller = np.einsum("ij,ij->i", marks @ pooled, marks)
    between = marks @ totals - smaller
    larger = totals.sum() - smaller - 2 * between
    return smaller / (m * (m - 1)) + larger / (n * (n - 1)) - 2 * between / (m * n)
