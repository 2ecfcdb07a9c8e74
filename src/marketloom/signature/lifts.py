"""Lifts: extra channels and points that let the signature see what it otherwise ignores.

A signature is blind to the speed of a path and to where it starts, and a coarse path hides its
volatility. Each lift takes (..., points, channels), as NumPy or, differentiably, as Torch. `Lift`
chains them around a scaling that is fitted to real paths.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature.arrays import Array, as_paths, library, like, to_numpy
from marketloom.signature.scaling import Scaling, beyond_rounding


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


@dataclass(frozen=True, eq=False)
class Lift:
    """A map from paths to what the kernel should see: made by `Lift.fit`, then called.

    Attributes:
        variation: the channels whose running sum of absolute increments is appended.
        kept: the points that survive thinning.
        centre: (kept points, channels), the real paths' mean.
        scale: (channels,), the divisor.
        duration: the time that counts as 1, or 0 for no time channel.
        timed: whether the real paths came with times.
    """

    variation: np.ndarray
    kept: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    duration: float
    timed: bool
    lead_lag: bool
    basepoint: bool

    @classmethod
    def fit(
        cls,
        real: Array,
        times: Any = None,
        *,
        points: int | None = None,
        variation: bool | Sequence[int] = True,
        size: float | Sequence[float] = 0.5,
        time: bool = True,
        lead_lag: bool = False,
        basepoint: bool = False,
    ) -> Self:
        """Freeze the scaling of `real`, which is (paths, points, channels).

        Args:
            times: (points,) or (paths, points), where they are irregular.
            points: thin to at most this many points, after the variation is taken.
            variation: the channels that get a running sum of absolute increments: all, none or
                those listed.
            size: each channel's standard deviation after scaling, where it is widest (for a
                diffusion, at the end). One number, or one for each channel and each variation.
            time, lead_lag, basepoint: whether to apply these lifts, after scaling.
        """
        real = to_numpy(as_paths(real, "real")).astype(np.float64)
        if real.ndim != 3:
            raise DataError(f"real must have shape (paths, points, channels), not {real.shape}")
        if not np.isfinite(real).all():
            raise DataError("real holds NaN or infinity; drop or fill those points")
        _, length, width = real.shape
        if points is not None and points < 2:
            raise SettingError(f"points must be at least 2, not {points}")
        varied = np.array(range(width * variation) if isinstance(variation, bool) else variation)
        if not np.isin(varied, range(width)).all():
            raise SettingError(f"variation must list channels from 0 to {width - 1}")
        varied = varied.astype(np.int64)
        sizes = np.asarray(size, dtype=np.float64)
        if sizes.shape not in ((), (width + len(varied),)) or not (sizes > 0).all():
            raise SettingError(f"size must be 1 or {width + len(varied)} positive numbers")
        kept = np.linspace(0, length - 1, min(points or length, length)).round().astype(np.int64)
        thinned = add_variation(real, varied.tolist())[:, kept]
        elapsed = np.mean(_elapsed(times, real)[..., -1])
        duration = float(elapsed or 1) if time else 0.0
        scaling = Scaling.fit(thinned, points="widest")
        # Where all paths agree, as when there is only one, the range along them gives the scale.
        extent = beyond_rounding(np.ptp(thinned, axis=(0, 1)), thinned)
        scale = np.select([scaling.spread > 0, extent > 0], [scaling.spread, extent], 1.0) / sizes
        timed = times is not None
        return cls(varied, kept, scaling.centre, scale, duration, timed, lead_lag, basepoint)

    def __call__(self, paths: Array, times: Any = None) -> Array:
        """Lift (..., points, channels). Give `times` if and only if `fit` had them."""
        paths = as_paths(paths)
        shape = (int(self.kept[-1]) + 1, len(self.scale) - len(self.variation))
        if tuple(paths.shape[-2:]) != shape:
            raise DataError(
                f"the lift was fitted to {shape} points and channels, not {tuple(paths.shape[-2:])}"
            )
        if self.duration and self.timed != (times is not None):
            word = "with" if self.timed else "without"
            raise DataError(f"the lift was fitted {word} times, so call it {word} them")
        lifted = add_variation(paths, self.variation.tolist())
        if len(self.kept) < shape[0]:
            lifted = lifted[..., self.kept, :]
        lifted = Scaling(self.centre, self.scale)(lifted)
        clock = _elapsed(times, paths)[..., self.kept]
        if self.lead_lag:
            lifted, clock = lead_lag(lifted), lead_lag(clock[..., None]).mean(-1)
        if self.duration:
            lifted = add_time(lifted, clock / self.duration)
        return add_basepoint(lifted) if self.basepoint else lifted

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Everything that `from_arrays` needs, for a model folder."""
        return {prefix + f.name: np.asarray(getattr(self, f.name)) for f in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        stored: list[Any] = [arrays[prefix + field.name] for field in fields(cls)]
        return cls(*(array if array.ndim else array.item() for array in stored))


def _elapsed(times: Any, paths: Array) -> np.ndarray:
    shape = tuple(paths.shape[:-1])
    if times is None:
        return np.linspace(0, 1, shape[-1])
    times = to_numpy(times).astype(np.float64)
    if times.ndim == 0 or times.shape != shape[-times.ndim :]:
        raise DataError(f"times of shape {times.shape} do not fit paths of {shape} points")
    if not (np.diff(times) >= 0).all():
        raise DataError("times must not run backwards or hold NaN")
    return times - times[..., :1]
