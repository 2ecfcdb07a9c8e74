"""Small models with known properties."""

import numpy as np

from marketloom.core.paths import Paths


def toy_days(n, seed, *, bars=120, volatility=1e-3, coupling=1.0, spread=0.3, daily=None):
    """Days whose volume and volatility share a persistent, U-shaped activity."""
    random = np.random.default_rng(seed)
    state = np.zeros((n, bars + 1))
    for bar in range(1, bars + 1):
        state[:, bar] = 0.9 * state[:, bar - 1] + 0.15 * random.normal(size=n)
    level = spread * random.normal(size=n) if daily is None else daily
    activity = np.exp(state + level[:, None] + 0.5 * np.linspace(-1, 1, bars + 1) ** 2)
    close = 100 * np.exp((volatility * activity * random.normal(size=state.shape)).cumsum(axis=1))
    volume = 1000 * activity**coupling * random.gamma(4, 0.25, size=state.shape)
    return Paths(
        np.stack([close, volume], axis=2),
        36_000 + 60 * np.arange(bars + 1),
        ("close", "volume"),
        np.datetime64("2020-01-01", "us") + np.arange(n) * np.timedelta64(1, "D"),
    )


def walks(n, seed, *, points=32, volatility=0.01, correlation=0.0, degrees=None):
    """Two geometric random walks, with normal or Student steps."""
    random = np.random.default_rng(seed)
    shape = (n, points, 2)
    steps = random.normal(size=shape)
    if degrees:
        steps = random.standard_t(degrees, size=shape) * np.sqrt(1 - 2 / degrees)
    steps[..., 1] = correlation * steps[..., 0] + np.sqrt(1 - correlation**2) * steps[..., 1]
    return Paths(50 * np.exp(volatility * steps.cumsum(axis=1)), np.arange(points), ("a", "b"))


def windows(series, points, stride=1):
    """Overlapping windows of the first path of `series`."""
    cut = np.lib.stride_tricks.sliding_window_view(series.values[0], points, axis=0)[::stride]
    return Paths(cut.transpose(0, 2, 1), np.arange(points), series.channels)


def toy_tape(seed, *, spread=200, rest=0.5, persistence=0.5, levels=2, rounds=2400):
    """LOBSTER tables of one round a second: an order, its cancel, and a trade in two fills.

    Each trade moves the mid of about $100 by one cent, or 1 bp, in its direction.
    """
    random = np.random.default_rng(seed)
    messages, book, mid, sign = [], [], 1_000_000, 1

    def record(*message, extra=0):
        messages.append(message)
        gaps = spread // 2 + 100 * np.arange(levels)
        book.append([x for gap in gaps for x in (mid + gap, 300, mid - gap, 300 + extra)])

    for i in range(rounds):
        time, bid = 36_000 + i, mid - spread // 2
        sign *= 1 if random.random() < persistence else -1
        record(time, 1, i, 50, bid, 1, extra=50)
        record(time + rest, 3, i, 50, bid, 1)
        record(time + 0.9, 5, 0, 10, mid, -sign)
        mid += 100 * sign
        record(time + 0.9, 4, -1, 300, mid, -sign)
    return np.array(messages), np.array(book)
