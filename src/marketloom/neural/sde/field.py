"""The vector field of the Neural SDE, with its hand-written reverse pass.

    dY = (mu(Y, u) - rates * Y) dt + diag(exp s(Y, u)) B dW,        X = readout Y

One network gives the drift `mu` and the log volatility `s` from the state and the inputs `u`
(time, or time of day). Its layers end in tanh, so both are bounded, except that the first
`assets` entries of `s` also have a term linear in the other states. Those other states revert at
fixed rates, so nothing explodes, while volatility can be log-normal as it is in markets.

Arrays are (feature, path), NumPy or Torch alike. A step is a few dozen small operations, on which
autograd's bookkeeping would cost more than the arithmetic.
"""

import sys
from types import ModuleType
from typing import Any, NamedTuple

Array = Any  # a NumPy array or a Torch tensor
Arrays = dict[str, Array]


def library(array: Array) -> ModuleType:
    """NumPy or Torch, whichever `array` belongs to."""
    return sys.modules[type(array).__module__.partition(".")[0]]


def like(values: Any, array: Array) -> Array:
    """`values` with the library, precision and device of `array`."""
    return library(array).asarray(values, dtype=array.dtype, device=array.device)


class Local(NamedTuple):
    """The coefficients at one state, and the `layers` that led to them."""

    drift: Array
    volatility: Array
    layers: list[Array]


class Field:
    """The field for one batch of paths. `gradients` gathers what the `pull_` methods find.

    Args:
        arrays: `first` and the per-path bias `context`, whose last rows are the linear term of
            `s`; `weight1`, `bias1` and so on for the later layers; `noise` (B); `readout`; and,
            for a Stratonovich solver, `tilt`: the drift per unit of volatility that offsets each
            state's covariance with that volatility, so that leverage brings no trend.
        rates: (state, 1) rates of mean reversion.
        convexity: (assets, 1). Each asset's drift is lowered by this times its variance, so that
            the exponential of a log price starts out as a martingale.
        ceiling: (assets, 1), the highest volatility.
    """

    def __init__(self, arrays: Arrays, rates: Array, convexity: Array, ceiling: Array) -> None:
        self.arrays = arrays
        self.xp = library(arrays["first"])
        self.rates = rates
        self.convexity, self.ceiling = (like(a, arrays["first"]) for a in (convexity, ceiling))
        self.states, self.assets = len(rates), len(convexity)
        self.depth = sum(name.startswith("weight") for name in arrays)
        self.gradients = {name: self.xp.zeros_like(array) for name, array in arrays.items()}

    def at(self, state: Array, inputs: Array) -> Local:
        """The drift and volatility of each state."""
        xp, arrays, states, assets = self.xp, self.arrays, self.states, self.assets
        layers = [xp.concatenate([state, inputs])]
        first = arrays["first"] @ layers[0]
        first += arrays["context"]
        out = first[:-assets]
        for layer in range(1, self.depth + 1):
            layers.append(xp.tanh(out))
            out = arrays[f"weight{layer}"] @ layers[-1]
            out += arrays[f"bias{layer}"]
        out[states : states + assets] += first[-assets:]
        volatility = xp.exp(out[states:])
        volatility[:assets] = xp.minimum(volatility[:assets], self.ceiling)
        out[:assets] -= self.convexity * volatility[:assets] ** 2
        return Local(out[:states], volatility, layers)

    def move(self, local: Local, duration: Array, noise: Array) -> Array:
        """The change of state over a step, mean reversion apart."""
        return local.drift * duration + local.volatility * self._shock(duration, noise)

    def pull_move(self, local: Local, duration: Array, noise: Array, by_move: Array) -> Array:
        """The gradient for the state at which `local` was taken, from that for its `move`."""
        xp, arrays, gradients = self.xp, self.arrays, self.gradients
        states, assets = self.states, self.assets
        by_shock = by_move * local.volatility
        gradients["noise"] += by_shock @ noise.T
        if "tilt" in arrays:
            gradients["tilt"] -= (by_shock * duration) @ self._lasting(duration, by_shock).T
        by_out = xp.concatenate([by_move * duration, by_shock * self._shock(duration, noise)])
        by_linear = by_out[states : states + assets]
        by_linear -= 2 * self.convexity * local.volatility[:assets] ** 2 * by_out[:assets]
        by_linear *= local.volatility[:assets] < self.ceiling
        for layer in range(self.depth, 0, -1):
            below = local.layers[layer]
            gradients[f"weight{layer}"] += by_out @ below.T
            gradients[f"bias{layer}"] += by_out.sum(axis=1, keepdims=True)
            by_out = arrays[f"weight{layer}"].T @ by_out
            by_out *= 1 - below * below
        by_first = xp.concatenate([by_out, by_linear])
        gradients["first"] += by_first @ local.layers[0].T
        gradients["context"] += by_first
        return arrays["first"][:, :states].T @ by_first

    def read(self, state: Array) -> Array:
        """The observed channels."""
        return self.arrays["readout"] @ state

    def pull_read(self, state: Array, by_channels: Array) -> Array:
        """The gradient for `state` from that for its `read`."""
        self.gradients["readout"] += by_channels @ state.T
        return self.arrays["readout"].T @ by_channels

    def _shock(self, duration: Array, noise: Array) -> Array:
        shock = self.arrays["noise"] @ noise
        if "tilt" in self.arrays:
            shock -= self.arrays["tilt"] @ self._lasting(duration, shock) * duration
        return shock

    def _lasting(self, duration: Array, shock: Array) -> Array:
        """The share of each state's shock that is left at the end of the step."""
        return self.xp.broadcast_to(self.xp.exp(-like(self.rates, shock) * duration), shock.shape)
