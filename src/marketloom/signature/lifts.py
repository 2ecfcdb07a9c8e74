"""Lifts: extra channels and points that let the signature see what it otherwise ignores.

A signature is blind to the speed of a path and to where it starts, and a coarse path hides its
volatility. Each lift takes (..., points, channels), as NumPy or, differentiably, as Torch.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.signature.arrays import Array, as_paths, library, like


def add_time(paths: Array, times: Any = None) -> Array:
    """Put time first among the channels.

    `times` is (points,), or one row for each path, and is used as given. By default time runs
    evenly from 0 to 1. Paths of unequal lengths come as a list, and their times likewise.
    """
    if isinstance(paths, list | tuple):
        shared = times is None or np.ndim(times[0]) == 0
        if not shared and len(times) != len(paths):
            raise DataError(f"{len(times)} rows of times do not fit {len(paths)} paths")
        rows = [times] * len(paths) if shared else times
        pairs = zip(paths, rows, strict=True)
        return as_paths([add_time(as_paths([path])[0], row) for path, row in pairs])
    paths = as_paths(paths)
    xp, shape = library(paths), tuple(paths.shape[:-1])
    clock = like(np.linspace(0, 1, shape[-1]) if times is None else times, paths)
    if clock.ndim == 0 or tuple(clock.shape) != shape[-clock.ndim :]:
        raise DataError(f"times of shape {tuple(clock.shape)} do not fit paths of {shape} points")
    return xp.concatenate([xp.broadcast_to(clock, shape)[..., None], paths], axis=-1)


def add_basepoint(paths: Array) -> Array:
    """Start every path from the origin, so that its level counts."""
    paths = as_paths(paths)
    xp = library(paths)
    return xp.concatenate([xp.zeros_like(paths[..., :1, :]), paths], axis=-2)


def lead_lag(paths: Array) -> Array:
    """The channels, then a copy half a step behind. Their area is the quadratic variation."""
    paths = as_paths(paths)
    half_steps = np.arange(2 * paths.shape[-2] - 1)
    lead, lag = paths[..., (half_steps + 1) // 2, :], paths[..., half_steps // 2, :]
    return library(paths).concatenate([lead, lag], axis=-1)


def add_variation(paths: Array, channels: Sequence[int] | None = None) -> Array:
    """Append the running sum of the absolute increments of `channels` (by default, of all)."""
    paths = as_paths(paths)
    xp = library(paths)
    chosen = paths if channels is None else paths[..., list(channels)]
    sizes = abs(chosen[..., 1:, :] - chosen[..., :-1, :])
    running = xp.concatenate([xp.zeros_like(chosen[..., :1, :]), sizes.cumsum(-2)], axis=-2)
    return xp.concatenate([paths, running], axis=-1)
