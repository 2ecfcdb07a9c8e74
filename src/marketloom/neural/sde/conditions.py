"""What the SDE is told: features of the past and the label once, and the time at every step.

An asset's past is the path of (time, level, running sum of absolute moves), divided by its mean
absolute move. Its features are that path's level-5 log-signature and the logarithm of the divisor,
so that shape and volatility come apart.
"""

from functools import cache
from types import ModuleType

import numpy as np

from marketloom.core.hours import DAY
from marketloom.scenarios import Frame

LEVEL = 5
# The log-signature of three channels has this many terms at each level.
_TERMS = (3, 3, 8, 18, 48)
_HARMONICS = np.arange(1, 5)
_TRUSTED_WINDOWS_AN_ASSET = 500
_SMALLEST_SIZE = 0.02


def of_past(frame: Frame, past: np.ndarray) -> np.ndarray:
    """(path, feature) descriptions of (path, point, channel) levels."""
    start = past[:, -1, :0] if frame.stationary else past[:, -1]
    return np.hstack([start, _describe(past)]) if frame.history else start


def features(frame: Frame, described: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """All that is known at the start: the (path,) labels, then what `of_past` gave."""
    return np.hstack([codes[:, None] == np.arange(len(frame.labels)), described])


def emphasis(frame: Frame, windows: int) -> np.ndarray:
    """The size of each standardised feature, when fitting to this many independent windows.

    The terms of a log-signature are many and noisy, and would let a few windows be memorised.
    """
    assets = len(frame.channels)
    trust = min(1, windows / (_TRUSTED_WINDOWS_AN_ASSET * assets))
    terms = [np.full(n, trust / (level * n**0.5)) for level, n in enumerate(_TERMS, start=1)]
    past = np.tile(np.concatenate([[1.0], *terms]), assets * bool(frame.history))
    return np.r_[np.ones(len(frame.labels) + assets * (not frame.stationary)), past]


def signals(frame: Frame, durations: np.ndarray, stamps: np.ndarray) -> np.ndarray:
    """(point, input, path or 1) inputs, from (path or 1, step) durations and their stamps."""
    if frame.seasonal:
        angle = 2 * np.pi * (stamps.T[:, None] % DAY / DAY) * _HARMONICS[:, None]
        angle = angle.astype(np.float32)
        return np.concatenate([np.sin(angle), np.cos(angle)], axis=1)
    # Past the end of the training paths, the dynamics stay as they were there.
    elapsed = np.pad(durations.cumsum(axis=1), ((0, 0), (1, 0))).T / (frame.length - 1)
    done = np.minimum(elapsed, 1)[:, None]
    # Both have a mean of zero, and the root lets the first steps differ quickly.
    inputs = np.concatenate([2 * done - 1, 3 * np.sqrt(done) - 2], axis=1)
    return inputs[:, :0] if frame.stationary else inputs


def _describe(past: np.ndarray) -> np.ndarray:
    count, points, _ = past.shape
    past = (past - past[:, :1]).transpose(0, 2, 1).reshape(-1, points)
    travelled = np.abs(np.diff(past, prepend=0)).cumsum(axis=1)
    size = travelled[:, -1:] / (points - 1) + _SMALLEST_SIZE
    time = np.broadcast_to(np.linspace(0, 1, points), past.shape)
    path = np.stack([time, past / size / points**0.5, travelled / travelled[:, -1:].clip(1e-9)], 2)
    shape = _pysiglib().log_sig(path.copy(), LEVEL, method=1)
    return np.hstack([np.log(size), shape]).reshape(count, -1)


@cache
def _pysiglib() -> ModuleType:
    import pysiglib

    pysiglib.prepare_log_sig(3, LEVEL, method=1)
    return pysiglib
