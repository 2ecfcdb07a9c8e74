"""How the weights of the Neural SDE make a field and a first state.

The state is one coordinate for each asset, then hidden ones that revert at rates from about one
step to several path lengths, as in the Markovian approximation of rough volatility. Weights are
stored in units where 1 is a large effect, so that one learning rate suits them all.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marketloom.core.checks import check_whole
from marketloom.core.errors import SettingError
from marketloom.neural.device import SOLVING
from marketloom.neural.sde import conditions
from marketloom.neural.sde.drive import Drive
from marketloom.neural.sde.field import Array, Arrays, Field, library, like
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.scenarios import Batch, Frame

_FASTEST_RATE, _LONGEST_MEMORY_IN_PATHS = 1.5, 4
OWN_RATES = (1.5, 0.1)
_WARM_UP = 8
# The effect of a unit weight. A series shows its drift far less clearly than many paths do.
_SERIES_DRIFT_GAIN, _PATHS_DRIFT_GAIN = 0.1, 0.3
_VOLATILITY_GAIN, _HIDDEN_VOLATILITY_GAIN = 0.5, 0.25
LINEAR_GAIN, _LAYER_GAIN, _READOUT_GAIN = 0.5, 2, 0.25


@dataclass(frozen=True)
class Architecture:
    """`hidden` states are shared by all assets; each asset also has two of its own."""

    hidden: int = 6
    width: int = 24
    depth: int = 1
    solver: str = "euler"
    jumps: bool = False

    def __post_init__(self) -> None:
        for name, most in (("hidden", 256), ("width", 1024), ("depth", 8)):
            check_whole(name, getattr(self, name), 1, most)
        if not isinstance(self.jumps, bool):
            raise SettingError(f"jumps must be true or false, not {self.jumps!r}")
        if self.solver not in list(SOLVERS):
            raise SettingError(f"solver must be {' or '.join(SOLVERS)}, not {self.solver!r}")

    @property
    def precision(self) -> str:
        return "float32" if self.solver == "euler" else "float64"


@dataclass(frozen=True)
class Network:
    """The SDE as a function of `weights`, which are NumPy arrays or Torch tensors.

    It is `settled` if its first hidden state will be replaced by one that needs no warm-up.
    """

    frame: Frame
    architecture: Architecture
    settled: bool = False

    @property
    def assets(self) -> int:
        return len(self.frame.channels)

    @cached_property
    def rates(self) -> np.ndarray:
        """(state, 1) rates of mean reversion."""
        slowest = 1 / _LONGEST_MEMORY_IN_PATHS / self.frame.length
        shared = np.geomspace(_FASTEST_RATE, slowest, self.architecture.hidden)
        return np.r_[np.zeros(self.assets), shared, np.repeat(OWN_RATES, self.assets)][:, None]

    @property
    def gains(self) -> np.ndarray:
        """The effect of a unit output of the network on each drift, then each log volatility."""
        gain = _SERIES_DRIFT_GAIN if self.frame.stationary else _PATHS_DRIFT_GAIN
        hidden = self.rates > 0
        drifts = np.where(hidden, self.rates, gain * self.frame.length**-0.5)
        return np.r_[drifts, np.where(hidden, _HIDDEN_VOLATILITY_GAIN, _VOLATILITY_GAIN)]

    @property
    def ownership(self) -> np.ndarray:
        """(asset, hidden state): 1 where the state is shared or the asset's own, otherwise 0."""
        shared = np.ones((self.assets, self.architecture.hidden))
        return np.hstack([shared, np.tile(np.eye(self.assets), len(OWN_RATES))])

    @property
    def convexity(self) -> np.ndarray:
        """(asset, 1): the drift that a logged price loses for each unit of variance."""
        return (np.array(self.frame.scale) * self.frame.logged / 2)[:, None]

    @property
    def warm_up(self) -> int:
        """Steps taken before the first point, so that it is like any other."""
        return _WARM_UP * (self.frame.stationary and not self.frame.history and not self.settled)

    def drive(
        self,
        random: np.random.Generator,
        paths: int,
        durations: np.ndarray,
        stamps: np.ndarray,
        taped: bool = False,
    ) -> Drive:
        """Noise and inputs for (path or 1, step) durations and (path or 1, point) stamps."""
        durations = np.pad(durations, ((0, 0), (self.warm_up, 0)), constant_values=1)
        inputs = conditions.signals(self.frame, durations, stamps)
        if len(durations) > 1:
            durations = np.repeat(durations, paths // len(durations), axis=0)
        jumping = self.assets * self.architecture.jumps
        key = int(random.integers(2**63))
        return Drive(key, paths, durations.T, inputs, len(self.rates), jumping, taped)

    def assemble(
        self, weights: Arrays, features: np.ndarray, random: np.random.Generator
    ) -> tuple[Arrays, Array]:
        """The arrays of a `Field` and the (state, path) first state, given (path, feature)."""
        first, assets = weights["first"], self.assets
        xp, first_rows = library(first), len(first)
        told = (like(features.T, first) - weights["fixed_centre"]) * weights["fixed_scale"]
        # The condition shifts the first layer, and then the first hidden state.
        shifts = weights["bias"] + weights["condition"] @ xp.arcsinh(told)
        normals = like(random.standard_normal((len(self.rates) - assets, len(features))), first)
        hidden = shifts[first_rows:] + weights["start_linear"] @ normals
        hidden = hidden + weights["start_out"] @ xp.tanh(weights["start_in"] @ normals)
        arrays = self._field_arrays(weights) | {"context": shifts[:first_rows]}
        return arrays, xp.concatenate([xp.zeros_like(shifts[:assets]), hidden])

    def features(self, batch: Batch) -> np.ndarray:
        """(window, feature): what is known at the start of each window."""
        described = conditions.of_past(self.frame, batch.past)
        return conditions.features(self.frame, described, batch.codes)

    @property
    def constants(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A `Field`'s rates, convexity and ceiling."""
        return self.rates, self.convexity, np.array(self.frame.ceiling)[:, None]

    def field(self, arrays: Arrays) -> Field:
        """The field with the `arrays` that `assemble` gave."""
        return Field(arrays, *self.constants)

    def solved(self, arrays: Arrays, state: np.ndarray, drive: Drive) -> np.ndarray:
        """The (point, channel, path) solution, in NumPy and without gradients."""
        with SOLVING:
            return SOLVERS[self.architecture.solver](self.field(arrays), state, drive)[0]

    def _field_arrays(self, weights: Arrays) -> Arrays:
        """The weights in the units of the equation, less the links that the SDE does without."""
        first, assets, rates = weights["first"], self.assets, self.rates
        xp, width, depth = library(first), self.architecture.width, self.architecture.depth
        reach = np.maximum(self.ownership, 1 / assets)
        # The windows of a series start anywhere, so the way from their start must not matter.
        seen = np.ones(first.shape)
        seen[:width, :assets] = 0 if self.frame.stationary else self.frame.length**-0.5
        seen[width:, :assets] = 0
        seen[width:, assets : len(rates)] = reach
        seen[width:] *= LINEAR_GAIN
        arrays = {"first": first * like(seen, first)}
        for layer in range(1, depth + 1):
            gain = like(self.gains, first) if layer == depth else 1
            arrays[f"weight{layer}"] = weights[f"weight{layer}"] * (gain * _LAYER_GAIN / width**0.5)
            arrays[f"bias{layer}"] = weights[f"bias{layer}"] * gain
        # At unit volatility, an asset gains a variance of 1 a step and a hidden state keeps one.
        norms = xp.sqrt((weights["noise"] ** 2).sum(axis=1, keepdims=True))
        sizes = like(np.where(rates > 0, np.sqrt(2 * rates), 1), first)
        arrays["noise"] = weights["noise"] / norms * sizes
        if self.architecture.solver != "euler":
            covariance = arrays["noise"][:assets] @ arrays["noise"].T
            tilt = arrays["first"][width:, : len(rates)] * covariance / 2
            arrays["tilt"] = like(np.eye(len(rates), assets), first) @ tilt
        of_hidden = like(reach * _READOUT_GAIN, first) * weights["readout"]
        arrays["readout"] = xp.concatenate([like(np.eye(assets), first), of_hidden], axis=1)
        return arrays
