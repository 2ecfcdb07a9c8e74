"""NumPy arrays and Torch tensors alike, without importing Torch for those who do not use it."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

from marketloom.core.errors import DataError

type Array = Any  # a NumPy array or a Torch tensor

_IS_GPU = "is_cuda"  # under Triton's interpreter, another device can stand in


def is_tensor(value: object) -> bool:
    if type(value) is np.ndarray:  # the usual case, and far quicker to test
        return False
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def needs_gradient(value: Any) -> bool:
    return is_tensor(value) and value.requires_grad and library(value).is_grad_enabled()


def library(array: Array) -> ModuleType:
    """`torch` or `numpy`, whichever made the array."""
    return sys.modules["torch"] if is_tensor(array) else np


def like(values: Any, model: Array) -> Array:
    """`values` in the library, precision and device of `model`, keeping any gradient."""
    if is_tensor(model):
        values = values if is_tensor(values) else library(model).from_numpy(np.array(values))
        return values.to(model)
    return to_numpy(values).astype(model.dtype, copy=False)


def to_numpy(array: Array) -> np.ndarray:
    return array.numpy(force=True) if is_tensor(array) else np.asarray(array)


def on_gpu(value: Any) -> bool:
    return is_tensor(value) and getattr(value, _IS_GPU)


def for_solver(array: Array) -> Array:
    """A tensor on a GPU stays there, without its gradient. Anything else becomes NumPy."""
    return array.detach() if on_gpu(array) else to_numpy(array)


def largest(array: Array) -> float:
    """The largest absolute value, or NaN if there is one. No copy is made."""
    return max(float(array.max()), -float(array.min()))


def as_paths(paths: Any, name: str = "paths") -> Array:
    """A float array of (..., points, channels). A list of unequal paths is padded.

    A path is padded with its last point, which leaves its signature as it was.
    """
    if isinstance(paths, list | tuple):
        if not paths:
            raise DataError(f"{name} is empty: it needs at least one path")
        return _padded([_as_floats(path, name) for path in paths], name)
    return _as_floats(paths, name)


def _as_floats(values: Any, name: str) -> Array:
    if not is_tensor(values):
        try:
            values = np.asarray(values)
        except ValueError:
            raise DataError(f"the points of {name} must have equal numbers of channels") from None
    shape = tuple(values.shape)
    if len(shape) < 2:
        raise DataError(f"{name} must hold paths of shape (points, channels), not {shape}")
    if 0 in shape:
        raise DataError(f"{name} is empty: its shape is {shape}")
    xp = library(values)
    if values.dtype in (xp.float32, xp.float64):
        return values
    if "int" not in str(values.dtype):
        raise DataError(f"{name} must be float32 or float64, not {values.dtype}")
    return xp.asarray(values, dtype=xp.float64)


def _padded(paths: list[Array], name: str) -> Array:
    if len({(*path.shape[:-2], path.shape[-1]) for path in paths}) > 1:
        raise DataError(f"the paths of {name} may differ in length only, not in their channels")
    xp, lengths = library(paths[0]), np.array([[path.shape[-2]] for path in paths])
    points = lengths.cumsum(0) - lengths + np.minimum(np.arange(lengths.max()), lengths - 1)
    return xp.moveaxis(xp.concatenate(paths, axis=-2)[..., points, :], -3, 0)
