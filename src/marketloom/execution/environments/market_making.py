"""Quote both sides, and mind the inventory."""

import math

from marketloom.core.checks import check_number
from marketloom.core.errors import SettingError
from marketloom.execution.environments.base import TradingEnv
from marketloom.execution.window import Window, lots_of
from marketloom.market import Market
from marketloom.market.exchange.records import BUY, SELL


class MarketMakingEnv(TradingEnv):
    """Rewards are profit, in basis points of one quote's value, less a penalty on inventory.

    The action (a, b) posts a bid (1 + a) / 2 minute moves below the mid and an offer (1 + b) / 2
    above it, rounded outward to ticks, for one step.

    Args:
        size: the shares of a quote; by default the market's mean order.
        limit: the most inventory, in quotes; a side that could pass it is not quoted.
        penalty: what a step's reward loses for each squared quote of inventory.
        interval: the seconds in a step.
    """

    def __init__(
        self,
        market: Market,
        size: float | None = None,
        limit: float = 10,
        penalty: float = 0.01,
        start: str | None = None,
        end: str | None = None,
        interval: float = 10.0,
        latency_ms: float = 1.0,
    ) -> None:
        settings = market.settings
        self._size = round(settings.scales.order_size) if size is None else lots_of(size, settings)
        if self._size <= 0:
            raise SettingError(f"size must be positive, not {size}")
        self._limit = check_number("limit", limit, 1, 1e9) * self._size
        self._penalty = check_number("penalty", penalty, 0, 1e9)
        window = Window.between(settings, start, end, interval)
        super().__init__(market, window, latency_ms, 0, self._size, features=1)

    def _act(self, bid_depth: float, ask_depth: float) -> None:
        exchange, position = self._exchange, self._blotter.totals()[0]
        for side, depth in ((BUY, bid_depth), (SELL, ask_depth)):
            if side * position + self._size <= self._limit:
                wanted = (side * self._mid - (1 + depth) / 2 * self._minute_move) / exchange.tick
                price = exchange.in_currency(side * math.floor(wanted - 1e-6))
                self._blotter.send(side, exchange.in_shares(self._size), price, "post_only")

    def _own_features(self) -> tuple[float, ...]:
        return (self._blotter.totals()[0] / self._limit,)

    def _shaping(self) -> float:
        return -self._penalty * (self._blotter.totals()[0] / self._size) ** 2
