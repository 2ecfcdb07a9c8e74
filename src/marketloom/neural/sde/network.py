"""The weights of the Neural SDE: where they start, and how they make a field and a first state.

The state is one coordinate for each asset, then hidden ones that revert at rates from about one
step to several path lengths, as in the Markovian approximation of rough volatility. Weights are
stored in units where 1 is a large effect, so that one learning rate suits them all. They start at
a model with the data's scale, correlation and amount of stochastic volatility.
"""

from dataclasses import dataclass

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.core.model import check_whole
from marketloom.neural.sde import conditions
from marketloom.neural.sde.drive import Drive, jump_columns
from marketloom.neural.sde.field import Array, Arrays, Field, library, like
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.scenarios import Batch, Examples, Frame, correlation_root

_FASTEST_RATE = 1.5
_OWN_RATES = (1.5, 0.1)
_WARM_UP = 8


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
        if self.solver not in SOLVERS:
            raise SettingError(f"solver must be {' or '.join(SOLVERS)}, not {self.solver!r}")

    @property
    def precision(self) -> str:
        return "float32" if self.solver == "euler" else "float64"


@dataclass(frozen=True)
class Network:
    """The SDE as a function of `weights`, which are NumPy arrays or Torch tensors."""

    frame: Frame
    architecture: Architecture

    @property
    def assets(self) -> int:
        return len(self.frame.channels)

    @property
    def rates(self) -> np.ndarray:
        """(state, 1) rates of mean reversion."""
        shared = np.geomspace(_FASTEST_RATE, 0.25 / self.frame.length, self.architecture.hidden)
        return np.r_[np.zeros(self.assets), shared, np.repeat(_OWN_RATES, self.assets)][:, None]

    @property
    def warm_up(self) -> int:
        """Steps taken before the first point, so that it is like any other."""
        return _WARM_UP * (self.frame.stationary and not self.frame.history)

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
        first, assets, rates = weights["first"], self.assets, self.rates
        xp, width, depth = library(first), self.architecture.width, self.architecture.depth
        told = (like(features.T, first) - weights["fixed_centre"]) * weights["fixed_scale"]
        bias = weights["bias"] + weights["condition"] @ xp.arcsinh(told)
        normals = like(random.standard_normal((len(rates) - assets, len(features))), first)
        hidden = bias[width + assets :] + weights["start_linear"] @ normals
        hidden = hidden + weights["start_out"] @ xp.tanh(weights["start_in"] @ normals)

        reach = self.frame.length**-0.5
        seen = np.ones(first.shape)
        seen[:width, :assets] = 0 if self.frame.stationary else reach
        seen[width:, :assets] = 0
        seen[width:] *= 0.5
        gains = np.r_[np.where(rates > 0, rates, 0.1 * reach), np.where(rates > 0, 0.25, 0.5)]
        arrays = {"first": first * like(seen, first), "context": bias[: width + assets]}
        for layer in range(1, depth + 1):
            gain = like(gains, first) if layer == depth else 1
            arrays[f"weight{layer}"] = weights[f"weight{layer}"] * (gain * 2 / width**0.5)
            arrays[f"bias{layer}"] = weights[f"bias{layer}"] * gain
        norms = xp.sqrt((weights["noise"] ** 2).sum(axis=1, keepdims=True))
        sizes = like(np.where(rates > 0, np.sqrt(2 * rates), 1), first)
        arrays["noise"] = weights["noise"] / norms * sizes
        own = like(np.eye(assets), first)
        arrays["readout"] = xp.concatenate([own, 0.25 * weights["readout"]], axis=1)
        return arrays, xp.concatenate([xp.zeros_like(bias[:assets]), hidden])

    def features(self, batch: Batch) -> np.ndarray:
        described = conditions.of_past(self.frame, batch.past)
        return conditions.features(self.frame, described, batch.codes)

    def field(self, arrays: Arrays) -> Field:
        convexity = np.array(self.frame.scale) * self.frame.logged / 2
        return Field(arrays, self.rates, convexity[:, None], np.array(self.frame.ceiling)[:, None])

    def initial(self, training: Examples, random: np.random.Generator) -> dict[str, np.ndarray]:
        """Weights to start training from. Those named `fixed_` are not trained."""
        shape, assets, states = self.architecture, self.assets, len(self.rates)
        hidden, width = states - assets, shape.width
        batch = training.batch(training.spread(1 + 2**19 // (self.frame.span * assets)))
        moves = batch.moves / np.sqrt(batch.durations)[..., None]
        features = self.features(batch)
        spread = features.std(axis=0)
        inputs = conditions.signals(self.frame, batch.durations, batch.stamps).shape[1]

        def normal(rows: int, columns: int, size: float) -> np.ndarray:
            return size * random.standard_normal((rows, columns))

        variance = _log_volatility_variance(moves)
        loadings = np.hstack([np.ones((assets, shape.hidden)), *[np.eye(assets)] * 2])
        loadings *= np.sqrt(variance / (shape.hidden + 2))[:, None]
        first = normal(width + assets, states + inputs, (states + inputs) ** -0.5)
        first[width:] = np.pad(2 * loadings, ((0, 0), (assets, inputs)))
        bias = np.r_[normal(width, 1, 0.5), np.zeros((states, 1))]
        bias[width : width + assets, 0] = np.log(moves.std(axis=(0, 1)) + 1e-6) - variance
        noise = np.eye(states, states + shape.jumps * jump_columns(assets))
        noise[:assets, :assets] = correlation_root(moves)
        noise[:assets, states:] = normal(assets, noise.shape[1] - states, 0.1)
        at_start = _log_volatility_variance(moves[:, :1]).mean() / variance.mean()
        weights = {
            "fixed_centre": features.mean(axis=0)[:, None],
            "fixed_scale": (
                conditions.emphasis(self.frame) / np.where(spread > 1e-6, spread, np.inf)
            )[:, None],
            "condition": np.zeros((len(bias), features.shape[1])),
            "first": first,
            "bias": bias,
            "noise": noise,
            "readout": np.zeros((assets, hidden)),
            "start_linear": np.eye(hidden)
            * (1 if self.frame.stationary else min(at_start, 1) ** 0.5),
            "start_in": normal(hidden, hidden, hidden**-0.5),
            "start_out": np.zeros((hidden, hidden)),
        }
        for layer in range(1, shape.depth + 1):
            rows, size = (2 * states, 0) if layer == shape.depth else (width, 0.5)
            weights[f"weight{layer}"] = normal(rows, width, size)
            weights[f"bias{layer}"] = np.zeros((rows, 1))
        return {name: array.astype(shape.precision) for name, array in weights.items()}


def _log_volatility_variance(moves: np.ndarray) -> np.ndarray:
    # If log volatility is normal with variance v, then (E|r|)^2 / E r^2 = 2 exp(-v) / pi.
    centred = moves - moves.mean(axis=0)
    ratio = np.abs(centred).mean(axis=(0, 1)) ** 2 / ((centred**2).mean(axis=(0, 1)) + 1e-12)
    return np.clip(-np.log(ratio * np.pi / 2 + 1e-12), 0.003, 1)
