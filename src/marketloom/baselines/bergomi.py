"""Rough Bergomi (Bayer, Friz and Gatheral, 2016) for each channel, with time in steps.

    V(t) = xi exp(eta Z(t) - eta^2 t^2H / 2),     Z(t) = sqrt(2H) int_0^t (t - s)^(H - 1/2) dB(s),
    d log S = (mean - V / 2) dt + sqrt(V) dW,     corr(W, B) = rho.

Z follows the hybrid scheme (Bennedsen, Lunde and Pakkanen, 2017): its latest step is exact and the
rest a Riemann sum. eta, H and rho match simulated moments of the logarithm of the moves' size.
"""

from typing import ClassVar

import numpy as np
lazy from scipy.optimize import least_squares

from marketloom.baselines.baseline import Baseline
from marketloom.core.threads import parallel_map
from marketloom.scenarios import Block, Examples, correlation_root

_FIT_MOVES = 250_000
_LAGS, _LEVERAGE_LAGS = (1, 2, 4, 8, 16, 32), 3
_SMALLEST_SIZE = 0.1
_LOW, _START, _HIGH = (0.0, 0.02, -0.99), (0.5, 0.2, 0.0), (3.0, 0.49, 0.99)


class RoughBergomi(Baseline):
    kind = "baseline.rbergomi"
    units: ClassVar = {"xi": 2, "eta": 0, "hurst": 0, "rho": 0}

    @staticmethod
    def estimate(training: Examples) -> dict[str, np.ndarray]:
        frame = training.frame
        count = max(_FIT_MOVES // frame.length, 2)
        batch = training.sample()
        moves = (batch.moves / np.sqrt(batch.durations)[..., None]).transpose(1, 0, 2)
        normals = np.random.default_rng(0).standard_normal((3, frame.length - 1, count))
        found = parallel_map(lambda own: _match(own, normals), np.moveaxis(moves, 2, 0))
        eta, hurst, rho, xi = np.transpose(found)
        convexity = np.array(frame.scale) * frame.logged / 2
        return {
            "eta": eta,
            "hurst": hurst,
            "rho": rho,
            "xi": xi,
            "convexity": convexity,
            "mean": moves.mean(axis=(0, 1)) + convexity * xi,
            "root": correlation_root(moves),
        }

    def shocks(self, block: Block) -> np.ndarray:
        weights, shocks = self.weights, self.normals(block)
        for channel, price in enumerate(np.moveaxis(shocks, 2, 0)):
            others = block.random.standard_normal((2, *price.shape))
            shape = [weights[name][channel] for name in ("eta", "hurst", "rho")]
            variance = weights["xi"][channel] * variance_ratio(price, *others, *shape)
            price[:] = np.sqrt(variance) * price - weights["convexity"][channel] * variance
        return shocks


def variance_ratio(
    price: np.ndarray, own: np.ndarray, within: np.ndarray, eta: float, hurst: float, rho: float
) -> np.ndarray:
    """V / xi at the start of each step, from three (step, path) arrays of normals."""
    steps, power = len(price), hurst + 0.5
    kernel = np.diff(np.arange(steps) ** power, prepend=0) / power
    driver = np.fft.rfft(rho * price + np.sqrt(1 - rho**2) * own, 2 * steps, axis=0)
    volterra = np.fft.irfft(driver * np.fft.rfft(kernel, 2 * steps)[:, None], axis=0)[:steps]
    volterra[1:] += np.sqrt(1 / (2 * hurst) - 1 / power**2) * within[:-1]
    centre = eta**2 / 2 * np.arange(steps)[:, None] ** (2 * hurst)
    return np.exp(eta * np.sqrt(2 * hurst) * volterra - centre)


def _match(moves: np.ndarray, normals: np.ndarray) -> tuple[float, ...]:
    def simulated(shape: np.ndarray) -> np.ndarray:
        return np.sqrt(variance_ratio(*normals, *shape)) * normals[0]

    moves = moves - moves.mean()
    real = _moments(moves)
    found = least_squares(
        lambda shape: _moments(simulated(shape)) - real,
        _START,
        bounds=(_LOW, _HIGH),
        xtol=1e-3,
        ftol=1e-3,
        max_nfev=20,
    ).x
    return *found, (np.abs(moves).mean() / np.abs(simulated(found)).mean()) ** 2


def _moments(moves: np.ndarray) -> np.ndarray:
    size = np.log(np.abs(moves) / np.abs(moves).mean() + _SMALLEST_SIZE)
    size -= size.mean()
    lags = [lag for lag in _LAGS if lag < len(moves)]
    memory = [(size[lag:] * size[:-lag]).mean() for lag in lags]
    leverage = [(size[lag:] * np.sign(moves[:-lag])).mean() for lag in lags[:_LEVERAGE_LAGS]]
    return np.array([size.var(), *memory, *leverage])
