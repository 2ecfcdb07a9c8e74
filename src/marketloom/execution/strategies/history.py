"""What a trader would know of a market from its past: usual volume and volatility."""

from functools import cached_property

import numpy as np

from marketloom.core.days import FIRST_UNSEEN_DAY
from marketloom.core.paths import Paths
from marketloom.execution.window import Window
from marketloom.market import SECOND, Market
from marketloom.market.conditions.scenario import ScenarioSettings

_DAYS = 60
_VOLATILITY_BARS = 5


class History:
    """Ordinary days of a market, without its scenario, simulated when first needed."""

    def __init__(self, market: Market) -> None:
        self._bar_seconds = int(min(60, market.settings.exchange.hours.seconds))
        self.order_lots = market.settings.scales.order_size
        changes = {
            "scenario": ScenarioSettings.parse({}).model_dump(),
            "exchange.bar_seconds": self._bar_seconds,
        }
        self._market = Market(market.settings.changed(changes))

    @cached_property
    def _days(self) -> Paths:
        return self._market.sample(_DAYS, seed=0, start=FIRST_UNSEEN_DAY)

    def lots_by(self, times: np.ndarray) -> np.ndarray:
        """The mean volume between the open and each time."""
        lots = self._days.channel("volume").mean(axis=0) / self._market.settings.exchange.lot
        ends = np.arange(len(lots) + 1) * self._bar_seconds * SECOND
        return np.interp(times, ends, np.r_[0, lots.cumsum()])

    def lots_in(self, window: Window) -> float:
        return float(np.ptp(self.lots_by(np.array([window.start, window.end]))))

    @property
    def daily_lots(self) -> float:
        return float(self.lots_by(np.array([np.inf]))[0])

    @property
    def volatility_bp(self) -> float:
        """The mean over days of realised volatility, from five-minute returns of the mid."""
        returns = np.diff(np.log(self._days.channel("mid")[:, ::_VOLATILITY_BARS]), axis=1)
        return 1e4 * float(np.sqrt((returns**2).sum(axis=1)).mean())
