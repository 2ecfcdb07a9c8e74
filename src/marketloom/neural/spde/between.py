"""The solution between the times and positions of the data. Scores are (time, path, position).

In space it is the sum of its Fourier modes. In time, a moving field follows a Brownian bridge whose
noise has the covariance of one step's change, and a field that stays put jumps at a uniform time.
Either keeps a stationary field's covariance and joins its autocovariances by straight lines. The
data says nothing of finer detail, so none is made up.
"""

import numpy as np

from marketloom.neural.spde.network import waves


def across(scores: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The scores at fractional indices of the positions."""
    if not (places % 1).any():
        return scores[..., places.astype(int)]
    count = scores.shape[-1]
    return scores @ (waves(np.arange(count), count) @ waves(places, count).T)


def jumped(scores: np.ndarray, clock: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The scores at the times of `clock`, if each step happens all at once."""
    whole, part = np.floor(clock).astype(int), clock % 1
    late = part[:, None] > random.random(scores.shape[:2])[whole]
    return scores[whole[:, None] + late, np.arange(scores.shape[1])]


def bridged(
    scores: np.ndarray, clock: np.ndarray, root: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The scores at the times of `clock`. `root` is that of the covariance of a step's change."""
    before, after = np.floor(clock).astype(int), np.ceil(clock).astype(int)
    if (before == after).all():
        return scores[before]
    times = np.union1d(clock, np.arange(len(scores)))
    gaps = np.diff(times, prepend=0)[:, None, None]
    normals = random.standard_normal((len(times), *scores.shape[1:]))
    motion = np.cumsum(gaps**0.5 * normals, axis=0) @ root
    ends = scores - motion[times.searchsorted(np.arange(len(scores)))]
    part = (clock - before)[:, None, None]
    return (1 - part) * ends[before] + part * ends[after] + motion[times.searchsorted(clock)]
