"""Work one order by a deadline."""

from typing import Any

import numpy as np

from marketloom.core.errors import SettingError
from marketloom.execution.environments.base import TradingEnv
from marketloom.execution.trading.desk import mid_of
from marketloom.execution.window import Window, lots_of
from marketloom.market import Day, Market

_USUAL_ORDERS = 100


class ExecutionEnv(TradingEnv):
    """Rewards add up to minus the shortfall in basis points. The action (0, 0) is TWAP.

    With `pace` what is left over the steps left, the action (a, b) sends a market order for
    (1 + a)^2 pace, and rests 4 max(b, 0) pace at its own side's best price for one step.

    Args:
        quantity: shares to buy or, if negative, to sell; by default 100 of the market's orders.
        interval: the seconds in a step.
        paired: run the day without the agent too, and take out of the rewards what that price's
            moves would cost TWAP. The best policy is the same, and far easier to learn.
    """

    def __init__(
        self,
        market: Market,
        quantity: float | None = None,
        start: str | None = None,
        end: str | None = None,
        interval: float = 60.0,
        latency_ms: float = 1.0,
        paired: bool = False,
    ) -> None:
        usual = round(_USUAL_ORDERS * market.settings.scales.order_size)
        lots = usual if quantity is None else lots_of(quantity, market.settings)
        if not lots:
            raise SettingError("quantity must not be zero")
        window = Window.between(market.settings, start, end, interval)
        super().__init__(market, window, latency_ms, lots, abs(lots), features=2)
        self._control = Day(market) if paired else None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = super().reset(seed=seed, options=options)
        if self._control:
            self._control.open(info["day"], seed=info["seed"]).advance(self._first)
            self._control_mid = self.desk.arrival_price
        return observation, info

    def _act(self, urgency: float, patience: float) -> None:
        left = self._side * (self._lots - self._blotter.totals()[0])
        pace = left / self._steps_left
        crossing = left if self._steps_left == 1 else min(round(pace * (1 + urgency) ** 2), left)
        resting = min(round(pace * 4 * patience), left - crossing)
        near = self.desk.bid if self._side > 0 else self.desk.ask
        if resting > 0 and near:
            self._blotter.send(self._side, self._exchange.in_shares(resting), near, "limit")
        if crossing:
            self._blotter.send(self._side, self._exchange.in_shares(crossing), None, "market")

    def _own_features(self) -> tuple[float, ...]:
        left = 1 - self._blotter.totals()[0] / self._lots
        return left, 10 * (self._steps_left / self._steps - left)

    def _shaping(self) -> float:
        if not self._control:
            return 0.0
        self._control.advance(self._day.now)
        before, self._control_mid = self._control_mid, mid_of(self._control)
        move = 1e4 * (self._control_mid - before) / self.desk.arrival_price
        return self._side * move * self._steps_left / self._steps
