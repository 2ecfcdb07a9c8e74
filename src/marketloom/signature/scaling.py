"""An automatic lift and scaling, fitted once to real paths.

The signature kernel weighs level n of a path scaled by c with c^n / n!, so scale decides what it
sees: too small and only the mean counts, too large and a few paths swamp the rest. A shared trend
does the same harm as a large scale. So each channel loses the real data's mean path, and is divided
by a multiple of the real data's spread. Both steps are one to one, so a proper score stays proper.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.signature import lifts
from marketloom.signature.arrays import Array, as_paths, like, to_numpy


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
        thinned = lifts.add_variation(real, varied.tolist())[:, kept]
        elapsed = np.mean(_elapsed(times, real)[..., -1])
        duration = float(elapsed or 1) if time else 0.0
        scale = _spread(thinned) / sizes
        return cls(
            varied, kept, thinned.mean(0), scale, duration, times is not None, lead_lag, basepoint
        )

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
        lifted = lifts.add_variation(paths, self.variation.tolist())
        if len(self.kept) < shape[0]:
            lifted = lifted[..., self.kept, :]
        lifted = (lifted - like(self.centre, paths)) / like(self.scale, paths)
        clock = _elapsed(times, paths)[..., self.kept]
        if self.lead_lag:
            lifted, clock = lifts.lead_lag(lifted), lifts.lead_lag(clock[..., None]).mean(-1)
        if self.duration:
            lifted = lifts.add_time(lifted, clock / self.duration)
        return lifts.add_basepoint(lifted) if self.basepoint else lifted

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


def _spread(paths: np.ndarray) -> np.ndarray:
    """Each channel's widest deviation across paths; where all paths agree, its range; else 1."""
    rounding = 1e-12 * abs(paths).max((0, 1))
    across, along = paths.std(0).max(0), np.ptp(paths, axis=(0, 1))
    return np.select([across > rounding, along > rounding], [across, along], 1.0)
