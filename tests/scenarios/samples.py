"""Data with known laws."""

import numpy as np

from marketloom.core.paths import Paths

MONDAY = np.array(["2024-01-01"], "datetime64[us]")


def from_returns(returns, times=None, dates=None, first=100.0):
    """Prices from (path, step, channel) log returns."""
    values = first * np.exp(np.pad(returns.cumsum(axis=1), ((0, 0), (1, 0), (0, 0))))
    times = np.arange(values.shape[1]) if times is None else times
    return Paths(values, times, tuple("ABCDEFGH"[: values.shape[2]]), dates)


def walk(paths, points, channels=1, seed=0, **options):
    """Geometric Brownian motion with 1% a step."""
    returns = 0.01 * np.random.default_rng(seed).standard_normal((paths, points - 1, channels))
    return from_returns(returns, **options)


def business_days(points, channels=1):
    days = np.busday_offset("2024-01-01", np.arange(points)) - np.datetime64("2024-01-01")
    return walk(1, points, channels, times=days.astype(float) * 86_400, dates=MONDAY)


def stochastic_volatility(paths, points, seed=0, persistence=0.9, spread=0.5, leverage=0.0):
    """Log volatility is a stationary AR(1), whose shocks follow the returns' by `leverage`."""
    random = np.random.default_rng(seed)
    shocks, own = random.standard_normal((2, points - 1, paths))
    state, returns = random.standard_normal(paths), []
    for shock, other in zip(shocks, own, strict=True):
        returns.append(0.01 * np.exp(spread * state) * shock)
        push = leverage * shock + np.sqrt(1 - leverage**2) * other
        state = persistence * state + np.sqrt(1 - persistence**2) * push
    return from_returns(np.array(returns).T[..., None])


def log_returns(paths):
    return np.diff(np.log(paths.values), axis=1)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]
