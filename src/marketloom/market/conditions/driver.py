"""A fundamental that follows given paths, so that a stress day meets a book that reacts."""

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.market.settings import MarketSettings


class Driver:
    """Day i follows path i of a model, or given paths in turn.

    A path that lies within the session's hours keeps its times of day; any other is stretched
    over the session. Only its returns count. Between its points value is a bridge of the market's
    own fundamental, since a straight line would tell strategies where the price is going.
    """

    def __init__(self, source: Model | Paths) -> None:
        self.source = source
        _log_prices(source if isinstance(source, Paths) else source.sample(1, seed=0))

    def steer(self, fundamental: np.ndarray, settings: MarketSettings, day: int, seed: int) -> None:
        """Bend one day's log fundamental, in place, to pass through its path."""
        if isinstance(self.source, Paths):
            path = self.source[[day % len(self.source)]]
        else:
            path = self.source.sample(1, seed=seed, start=day)
        hours, times, target = settings.exchange.hours, path.times.ravel(), _log_prices(path)[0]
        if path.dates is not None and times[0] >= hours.open and times[-1] <= hours.close:
            elapsed = hours.elapsed(times)
        else:
            elapsed = np.linspace(0, hours.seconds, len(times))
        steps = np.arange(len(fundamental)) * settings.fundamental.step_seconds
        own = np.interp(elapsed, steps, fundamental)
        fundamental += np.interp(steps, np.r_[0, elapsed], np.r_[0, target - target[0] - own])


def _log_prices(paths: Paths) -> np.ndarray:
    named = [name for name in ("close", "mid") if name in paths.channels]
    if not named and len(paths.channels) > 1:
        raise DataError(
            f"a fundamental needs one price, but the paths have {', '.join(paths.channels)}"
        )
    prices = paths.channel((named or paths.channels)[0])
    if prices.shape[1] < 2 or not np.all(np.isfinite(prices) & (prices > 0)):
        raise DataError("a fundamental needs paths of two or more positive prices")
    return np.log(prices)
