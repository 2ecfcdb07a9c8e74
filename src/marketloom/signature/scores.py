"""Kernels, scores and distances between sets of paths.

The score is that of Issa, Horvath, Lemercier and Salvi (2023). For samples x_1..x_m and one path y,

    score = mean over i != j of k(x_i, x_j)  -  2 mean over i of k(x_i, y).

It is unbiased, and lowest in expectation when x has the law of y.

Paths are NumPy arrays or Torch tensors of (paths, points, channels), or lists of paths of unequal
lengths, and are used as given. Every function takes:

- `static_kernel`: None (linear), a `StaticKernel` such as `RBF`, or a Torch function.
- `tolerance`: the error allowed in each k, relative to max(|k|, 1), and in its gradient.
- `dyadic_order`: use the paper's finite differences instead, with no control of the error.
"""

import math
from collections.abc import Callable

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.arrays import Array
from marketloom.signature.kernel import Kernel, Mean, X, Y
from marketloom.signature.mapped import MappedKernel
from marketloom.signature.static.base import StaticKernel
from marketloom.signature.static.linear import Linear

type Static = StaticKernel | Callable[[Array, Array], Array] | None

_LINEAR = Linear()


def paired(
    x: Array,
    y: Array,
    static_kernel: Static = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """k(x[i], y[i]) for each i."""
    kernel = _kernel(x, y, static_kernel, tolerance, dyadic_order)
    shape, other = kernel.counts
    if shape != other:
        raise DataError(f"x and y must hold equally many paths, not {shape} and {other}")
    return kernel.matrix(math.prod(shape), shape)


def gram(
    x: Array,
    y: Array = None,
    static_kernel: Static = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The matrix of k(x[i], y[j]). If y is None or equals x, each pair is solved once."""
    kernel = _kernel(x, x if y is None else y, static_kernel, tolerance, dyadic_order)
    groups, (shape, other) = _conditions(kernel), kernel.counts
    return kernel.matrix(groups, (*shape, math.prod(other) // groups))


def score(
    x: Array,
    y: Array,
    static_kernel: Static = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The mean score of the samples `x` against the observed paths `y`. Lower is better.

    If x is (conditions, samples, points, channels), then y is (conditions, points, channels), and
    each condition's samples meet only each other and their own observed path.
    """
    kernel = _kernel(x, y, static_kernel, tolerance, dyadic_order)
    return kernel.total(_conditions(kernel), Mean(X, X, 1), Mean(X, Y, -2))


def mmd(
    x: Array,
    y: Array,
    static_kernel: Static = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The unbiased estimate of the squared maximum mean discrepancy. It can be below zero."""
    kernel = _kernel(x, y, static_kernel, tolerance, dyadic_order)
    return kernel.total(_conditions(kernel), Mean(Y, Y, 1), Mean(X, X, 1), Mean(X, Y, -2))


def _kernel(
    x: Array, y: Array, static: Static, tolerance: float, dyadic_order: int | None
) -> Kernel:
    if static is None or isinstance(static, StaticKernel):
        return MappedKernel(x, y, static or _LINEAR, tolerance, dyadic_order)
    if isinstance(static, type) or not callable(static):
        raise SettingError(f"static_kernel must be None, RBF(...) or a function, not {static!r}")
    from marketloom.signature.custom import CustomKernel

    return CustomKernel(x, y, static, tolerance, dyadic_order)


def _conditions(kernel: Kernel) -> int:
    """The number of conditions, which is 1 for two plain sets of paths."""
    x, y = kernel.counts
    if len(x) == len(y) == 1:
        return 1
    if len(x) == 1 or x[0] != y[0]:
        raise DataError(
            f"with conditions, x must be (conditions, samples, points, channels) and y must have "
            f"as many conditions; they start with {x} and {y}"
        )
    return x[0]
