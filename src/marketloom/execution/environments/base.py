"""An episode is one account's trading, from start to end, on one day of a market.

A step's reward is the change in what the account would have made if it settled at the mid, after
fees. The last step settles against the visible book instead, as a backtest does.
"""

from typing import Any

import gymnasium
import numpy as np

from marketloom.core.checks import check_number
from marketloom.core.errors import SettingError
from marketloom.execution.costs.replay import Replay
from marketloom.execution.trading.blotter import Blotter
from marketloom.execution.trading.desk import Desk
from marketloom.execution.window import Window
from marketloom.market import Day, Market
from marketloom.market.exchange.records import Request

_LEVELS = 5
_BOUND = 10.0
_SHARED_FEATURES = 6


class TradingEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """Subclasses act and describe their account. `desk` is the current episode's.

    Args:
        lots: the order to work.
        unit: the lots in whose basis points rewards are counted.
        features: how many numbers `_own_features` gives.
    """

    def __init__(
        self, market: Market, window: Window, latency_ms: float, lots: int, unit: int, features: int
    ) -> None:
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (2,), np.float32)
        shape = (features + _SHARED_FEATURES,)
        self.observation_space = gymnasium.spaces.Box(-_BOUND, _BOUND, shape, np.float32)
        self._day = Day(market, guests=1, recording=True)
        self._replay = Replay(self._day)
        self._exchange = market.settings.exchange
        self._latency = round(1e6 * check_number("latency_ms", latency_ms, 0, 60_000))
        self._window, self._lots, self._unit = window, lots, unit * self._exchange.lot
        self._side = -1 if lots < 0 else 1
        self._first = max(window.start - self._latency, 0)
        self._steps = -((self._first + 2 * self._latency + 1 - window.end) // window.interval)
        if self._steps < 1:
            raise SettingError(f"latency_ms {latency_ms:g} leaves no time to trade")
        self._minute_move = max(market.settings.scales.minute_move, 1.0) * self._exchange.tick
        self._steps_left = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start a random day or, with options `day` and `seed`, the backtest's day of those."""
        super().reset(seed=seed)
        number, key = self.np_random.integers(2**40, size=2).tolist()
        if options:
            number, key = options.get("day", number), options.get("seed", 0)
        self._day.open(number, seed=key).advance(self._first)
        self._blotter = Blotter(self._day, self._day.guests[0], self._latency, self._window.end - 1)
        self.desk = Desk(self._blotter, self._window, self._lots, [])
        self._steps_left, self._profit, self._mid = self._steps, 0.0, self.desk.mid
        info = {"day": number, "seed": key, "arrival_price": self.desk.arrival_price}
        return self._observe(self._mid), info

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._steps_left:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset")
        day, desk, action = self._day, self.desk, np.asarray(action, dtype=float)
        if action.shape != (2,) or np.isnan(action).any():
            raise SettingError(f"an action is two numbers from -1 to 1, not {action.tolist()}")
        if self._blotter.live:
            desk.cancel_all()
        self._act(*(min(max(value, -1.0), 1.0) for value in action.tolist()))
        self._steps_left -= 1
        day.advance(day.now + self._window.interval if self._steps_left else self._window.end - 1)
        self._blotter.news()
        left = self._lots - self._blotter.totals()[0]
        over = not self._steps_left or (self._lots != 0 and self._side * left <= 0)
        price = self._settle(left) if over else desk.mid
        cash = desk.cash - desk.fees
        profit = cash + desk.quantity * desk.arrival_price - left * self._exchange.lot * price
        in_bp = 1e4 / (self._unit * desk.arrival_price)
        reward = (profit - self._profit) * in_bp + self._shaping()
        self._profit = profit
        info = {"position": desk.position, "profit": profit}
        if over:
            self._steps_left = 0
            info |= {"shortfall_bp": -profit * in_bp} if self._lots else {}
        return self._observe(desk.mid), reward, over, False, info

    def _settle(self, left: int) -> float:
        """What each share left would cost, the fee included."""
        day = self._day
        day.request(day.now, Request.CANCEL_ALL, self._blotter.account)
        day.advance(day.now + 1)
        ticks = float(self._replay.prices(np.array([day.now]), np.array([left]))[1][0])
        fee = self._exchange.fee_rate(passive=False) * (1 if left > 0 else -1)
        return ticks * self._exchange.tick * (1 + fee)

    def _observe(self, mid: float) -> np.ndarray:
        bids, asks = self._day.depth(_LEVELS).tolist()
        (bid, bid_size), (ask, ask_size) = bids[0], asks[0]
        bid_depth, ask_depth = sum(size for _, size in bids), sum(size for _, size in asks)
        side, move = self._side, self._minute_move
        features = (
            *self._own_features(),
            1 - self._steps_left / self._steps,
            side * (bid_size - ask_size) / max(bid_size + ask_size, 1),
            side * (bid_depth - ask_depth) / max(bid_depth + ask_depth, 1),
            (ask - bid) * self._exchange.tick / move if bid and ask else _BOUND,
            side * (mid - self._mid) / move,
            side * (mid - self.desk.arrival_price) / (10 * move),
        )
        self._mid = mid
        return np.array([min(max(value, -_BOUND), _BOUND) for value in features], np.float32)

    def _act(self, first: float, second: float) -> None:
        raise NotImplementedError

    def _own_features(self) -> tuple[float, ...]:
        raise NotImplementedError

    def _shaping(self) -> float:
        """What the step's reward has beyond profit."""
        raise NotImplementedError
