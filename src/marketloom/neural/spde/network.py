"""The Neural SPDE, stepped forward in time. The same code runs on NumPy arrays and Torch tensors.

The state z(t, x) has the visible field u and hidden fields m. With white noises xi and eta,

    w  = K z                              K: a complex matrix for each Fourier mode
    D  = bound(w + F(z, w, x))            F, G: one network, applied at each position
    u' = A u + b + R D_u + exp(G(z, w, x)) R Q xi      where there is an event; elsewhere u' = u
    m' = (1 - r) m + r (u + D_m) + sqrt(r) s eta       Q: a gain for each Fourier mode

This is the mild form z = S z_0 + S * (F + G xi) of Salvi, Lemercier and Gerasimovics (2022), taken
one step at a time, so no value depends on later noise. The field is reflected at its ends, which
makes the modes cosines and keeps the deepest bid and ask apart. A, b and R are the linear model
that training starts from. Passing D through R keeps it as smooth and as large as the real noise,
and since A is stable and D and G are bounded, paths of any length stay finite.
"""

from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a Torch tensor

NOISES = 2
_MOST_MODES, _PLACE_MODES = 32, 12
_BOUND = 3.0
# Before training, hidden fields are averages of u over these many steps, with a little noise.
_MEMORIES, _HIDDEN_START, _HIDDEN_NOISE = (3, 30), 0.5, 0.3
_PLACE_SIZE = 0.25


def waves(places: np.ndarray, positions: int, shape: np.ufunc = np.cos) -> np.ndarray:
    """(place, mode) values of the modes that are orthonormal on `positions` even points."""
    modes = np.arange(positions)
    angles = np.pi * np.outer(places + 0.5, modes) / positions
    return shape(angles) * np.sqrt((1 + (modes > 0)) / positions)


def initial_weights(
    positions: int, hidden: int, width: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """Weights that add nothing to the linear model. Hidden fields start as averages of u."""
    modes, places = min(positions, _MOST_MODES), np.arange(positions)
    rates = 1 / np.geomspace(*_MEMORIES, hidden - 1)[:, None, None]
    return {
        "fixed_cosines": waves(places, positions)[:, :modes],
        "fixed_sines": waves(places, positions, np.sin)[:, :modes],
        "kernel_real": np.zeros((modes, hidden, hidden)),
        "kernel_imaginary": np.zeros((modes, hidden, hidden)),
        "gain": np.zeros(modes),
        "inner": random.normal(0, hidden**-0.5, (width, 2 * hidden)),
        "place": random.normal(0, _PLACE_SIZE, (width, min(modes, _PLACE_MODES))),
        "outer": np.zeros((hidden + 1, width)),
        "lift": np.zeros_like(rates),
        "loading": np.zeros_like(rates),
        "rate": np.zeros_like(rates),
        "fixed_rate": np.log(rates / (1 - rates)),
    }


def solve(
    xp: ModuleType,
    weights: Mapping[str, Array],
    first: Array,
    noise: Iterator[Array],
    events: Iterable[Array],
) -> Iterator[Array]:
    """The (position, path) visible field after each step from `first`.

    Args:
        xp: `numpy` or `torch`.
        noise: (`NOISES`, position, path) standard normals, for the start and then for each step.
        events: for each step, the (position, path) mask of values that move.
    """
    cosines, root = weights["fixed_cosines"], weights["fixed_root"]
    positions, (modes, hidden, _) = len(cosines), weights["kernel_real"].shape
    kernel: Array = sum(
        basis @ (weights[part][..., None] * cosines.T[:, None, None]).reshape(modes, -1)
        for basis, part in ((cosines, "kernel_real"), (weights["fixed_sines"], "kernel_imaginary"))
    )
    kernel = kernel.reshape(positions, hidden, -1).swapaxes(0, 1).reshape(hidden * positions, -1)
    colour = root + root @ (cosines * xp.expm1(weights["gain"])) @ cosines.T
    place = weights["place"] @ cosines.T[: weights["place"].shape[1]] * positions**0.5
    outer = weights["outer"] / len(place) ** 0.5
    rate = 1 / (1 + xp.exp(-weights["fixed_rate"] - weights["rate"]))
    loading = _HIDDEN_NOISE + weights["loading"]
    shake = loading * (2 * rate) ** 0.5

    u, m = first, (_HIDDEN_START + weights["lift"]) * first + loading * next(noise)[1]
    for event, (xi, eta) in zip(events, noise, strict=False):
        z = xp.concatenate([u[None], m])
        w = (kernel @ z.reshape(len(kernel), -1)).reshape(z.shape)
        inner = weights["inner"] @ xp.concatenate([z, w]).reshape(2 * hidden, -1)
        inner = xp.tanh(inner.reshape(-1, *u.shape) + place[..., None])
        out = (outer @ inner.reshape(len(place), -1)).reshape(-1, *u.shape)
        drive = _BOUND * xp.tanh((w + out[1:]) / _BOUND)
        mean = weights["fixed_step"] @ u + weights["fixed_offset"] + root @ drive[0]
        m = m + rate * (u + drive[1:] - m) + shake * eta
        u = xp.where(event, mean + xp.exp(out[0]) * (colour @ xi), u)
        yield u


def normals(random: np.random.Generator, positions: int, paths: int) -> Iterator[np.ndarray]:
    """Endless noise for `solve`."""
    while True:
        yield random.standard_normal((NOISES, positions, paths), np.float32)
