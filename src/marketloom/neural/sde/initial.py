"""Training starts from a model with the data's drift, scale, correlation and spread of volatility.

With no stochastic volatility at all, the loss would be flat in the direction that adds some.
"""

import numpy as np

from marketloom.neural.sde import conditions
from marketloom.neural.sde.drive import jump_columns
from marketloom.neural.sde.network import LINEAR_GAIN, OWN_RATES, Network
from marketloom.scenarios import Batch, correlation_root
from marketloom.signature.scaling import Scaling

_WEIGHT_SIZE, _JUMP_SIZE = 0.5, 0.1
_USUAL_STATES = 12
_LOG_VOLATILITY_VARIANCES = (0.003, 1)


def initial_weights(
    network: Network, batch: Batch, independent: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """Every weight by name, from a `batch` of data that holds this many `independent` windows."""
    frame, shape, assets = network.frame, network.architecture, network.assets
    states, width = len(network.rates), shape.width
    hidden = states - assets
    mean = batch.moves.mean(axis=(0, 1)) / batch.durations.mean()
    shocks = (batch.moves - mean * batch.durations[..., None]) / np.sqrt(batch.durations)[..., None]
    variance, volatility = _log_volatility_variance(shocks), shocks.std(axis=(0, 1)) + 1e-6
    inputs = conditions.signals(frame, batch.durations[:1], batch.stamps[:1]).shape[1]

    def normal(rows: int, columns: int, size: float) -> np.ndarray:
        return size * random.standard_normal((rows, columns))

    loadings = network.ownership.copy()
    loadings *= np.sqrt(variance / (shape.hidden + len(OWN_RATES)))[:, None] / LINEAR_GAIN
    first = normal(width, states + inputs, (states + inputs) ** -0.5)
    levels = (np.log(volatility) - variance)[:, None]
    noise = np.eye(states, states + shape.jumps * jump_columns(assets))
    noise[:assets, :assets] = correlation_root(shocks)
    noise[:assets, states:] = normal(assets, noise.shape[1] - states, _JUMP_SIZE)
    # Ready-made paths may all start at one volatility, and only later spread out.
    unsettled = _log_volatility_variance(shocks[:, :1]).mean() / variance.mean()
    features = network.features(batch)
    told = Scaling.fit(features)
    spread = np.where(told.spread > 1e-6, told.spread, np.inf)
    weights = {
        "fixed_centre": told.centre[:, None],
        "fixed_scale": (conditions.emphasis(frame, independent) / spread)[:, None],
        "condition": np.zeros((width + states, features.shape[1])),
        "first": np.r_[first, np.pad(loadings, ((0, 0), (assets, inputs)))],
        "bias": np.r_[normal(width, 1, _WEIGHT_SIZE), levels, np.zeros((hidden, 1))],
        # Only a row's direction counts, and a longer row turns more slowly under its many updates.
        "noise": noise * max(1, states / _USUAL_STATES) ** 0.5,
        "readout": np.zeros((assets, hidden)),
        "start_linear": np.eye(hidden) * (1 if frame.stationary else min(unsettled, 1) ** 0.5),
        "start_in": normal(hidden, hidden, hidden**-0.5),
        "start_out": np.zeros((hidden, hidden)),
    }
    for layer in range(1, shape.depth + 1):
        rows, size = (2 * states, 0) if layer == shape.depth else (width, _WEIGHT_SIZE)
        weights[f"weight{layer}"] = normal(rows, width, size)
        weights[f"bias{layer}"] = np.zeros((rows, 1))
    drift = mean[:, None] + network.convexity * volatility[:, None] ** 2
    weights[f"bias{shape.depth}"][:assets] = drift / network.gains[:assets]
    return {name: array.astype(shape.precision) for name, array in weights.items()}


def _log_volatility_variance(shocks: np.ndarray) -> np.ndarray:
    # If log volatility is normal with variance v, then (E|r|)^2 / E r^2 = 2 exp(-v) / pi.
    centred = shocks - shocks.mean(axis=0)
    ratio = np.abs(centred).mean(axis=(0, 1)) ** 2 / ((centred**2).mean(axis=(0, 1)) + 1e-12)
    return np.clip(-np.log(ratio * np.pi / 2 + 1e-12), *_LOG_VOLATILITY_VARIANCES)
