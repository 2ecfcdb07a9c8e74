import numpy as np

from marketloom.core.days import TradingDays
from marketloom.core.hours import Hours
from marketloom.core.paths import Paths

BARS = 48
SYMBOLS = {"CALM": (20.0, 5e-4, 300.0), "WILD": (150.0, 2e-3, 9000.0)}


def made_days(dates=30, seed=0, volatility=1.0, volume=1.0, bar_seconds=60):
    """Two symbols on cent ticks, whose volume follows the size of each move."""
    random = np.random.default_rng(seed)
    price, size, busy = np.tile(list(SYMBOLS.values()), (dates, 1)).T[:, :, None]
    shocks = random.standard_normal((2 * dates, BARS + 1))
    close = (price * np.exp((volatility * size * shocks).cumsum(axis=1))).round(2)
    traded = volume * busy * (0.5 + np.abs(shocks)) * random.lognormal(0, 0.3, shocks.shape)
    times = 36_000 + bar_seconds * np.arange(BARS + 1)
    session = Paths(
        np.stack([close, traded.round()], axis=2),
        times,
        ("close", "volume"),
        np.busday_offset("2024-01-02", np.arange(dates)).repeat(2),
        np.tile(list(SYMBOLS), dates),
    )
    hours = Hours(times[0] - bar_seconds, times[-1])
    return TradingDays(session, (times[0], times[-1]), "two", 0.01, hours, bar_seconds)
