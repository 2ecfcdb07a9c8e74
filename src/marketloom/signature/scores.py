"""Kernels, scores and distances between sets of paths.

The score is that of Issa, Horvath, Lemercier and Salvi (2023). For samples x_1..x_m and one path y,

    score = mean over i != j of k(x_i, x_j)  -  2 mean over i of k(x_i, y).

It is unbiased, and lowest in expectation when x has the law of y.

Paths are NumPy arrays or Torch tensors of (paths, points, channels), or lists of paths of unequal
lengths, and are used as given. Every function takes:

- `static_kernel`: None (linear), `RBF`, `SQR`, `CEXP` or a Torch function.
- `tolerance`: the error allowed in each k, relative to max(|k|, 1), and in its gradient.
- `dyadic_order`: use the paper's finite differences instead, with no control of the error.
"""

from marketloom.core.errors import DataError
from marketloom.signature.arrays import Array, needs_gradient
from marketloom.signature.kernel import Kernel, StaticKernel, between, within


def paired(
    x: Array,
    y: Array,
    static_kernel: StaticKernel = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """k(x[i], y[i]) for each i."""
    kernel = Kernel(x, y, static_kernel, tolerance, dyadic_order)
    shape, other = tuple(kernel.x.shape[:-2]), tuple(kernel.y.shape[:-2])
    if shape != other:
        raise DataError(f"x and y must hold equally many paths, not {shape} and {other}")
    x, y = (paths.reshape(-1, 1, *paths.shape[-2:]) for paths in (kernel.x, kernel.y))
    return kernel.result(kernel.matrix(x, y).reshape(shape))


def gram(
    x: Array,
    y: Array = None,
    static_kernel: StaticKernel = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The matrix of k(x[i], y[j]). If y is None or equals x, each pair is solved once."""
    kernel = Kernel(x, x if y is None else y, static_kernel, tolerance, dyadic_order)
    x, y = _grouped(kernel)
    if x.shape != y.shape or not (x == y).all():
        matrix = kernel.matrix(x, y)
    elif x is y or not (needs_gradient(x) or needs_gradient(y)):
        matrix = kernel.matrix(x, x, symmetric=True)
    else:
        # Separate tensors with equal values: each needs its own gradient from every entry.
        matrix = kernel.matrix(x, y)
        matrix = (matrix / 2 + matrix.mT / 2).detach() + (matrix - matrix.detach())
    return kernel.result(matrix if kernel.x.ndim == 4 else matrix[0])


def score(
    x: Array,
    y: Array,
    static_kernel: StaticKernel = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The mean score of the samples `x` against the observed paths `y`. Lower is better.

    If x is (conditions, samples, points, channels), then y is (conditions, points, channels), and
    each condition's samples meet only each other and their own observed path.
    """
    kernel = Kernel(x, y, static_kernel, tolerance, dyadic_order)
    x, y = _grouped(kernel)
    return kernel.result(kernel.total(within(x, "x"), between(x, y, -2)))


def mmd(
    x: Array,
    y: Array,
    static_kernel: StaticKernel = None,
    *,
    tolerance: float = 1e-4,
    dyadic_order: int | None = None,
) -> Array:
    """The unbiased estimate of the squared maximum mean discrepancy. It can be below zero."""
    kernel = Kernel(x, y, static_kernel, tolerance, dyadic_order)
    x, y = _grouped(kernel)
    return kernel.result(kernel.total(within(y, "y"), within(x, "x"), between(x, y, -2)))


def _grouped(kernel: Kernel) -> tuple[Array, Array]:
    """Both sets as (conditions, paths, points, channels)."""
    x, y = kernel.x, kernel.y
    if x.ndim == y.ndim == 3:
        return (x[None],) * 2 if y is x else (x[None], y[None])
    if x.ndim == 3 or len(x) != len(y):
        raise DataError(
            f"with conditions, x must be (conditions, samples, points, channels) and y must have "
            f"as many conditions; they start with {tuple(x.shape[:-2])} and {tuple(y.shape[:-2])}"
        )
    return x, y if y.ndim == 4 else y[:, None]
