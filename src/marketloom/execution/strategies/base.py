"""The base of a user's own strategy."""

import traceback
from pathlib import Path

from marketloom.core.errors import MarketloomError
from marketloom.execution.trading.blotter import Fill, Order
from marketloom.execution.trading.desk import Desk


class Strategy:
    """Override any of the `on_` methods. Each day starts from a fresh copy of the strategy.

    Attributes:
        interval: seconds between calls of `on_timer`; by default the backtest's.
        latency_ms: the one-way delay to the exchange; by default the backtest's.
    """

    interval: float | None = None
    latency_ms: float | None = None

    def on_start(self, desk: Desk) -> None:
        """Called once, just before the first `on_timer`."""

    def on_timer(self, desk: Desk) -> None:
        """Called at the start, after every `interval`, and when `desk.wake_in` asked for it."""

    def on_fill(self, desk: Desk, fill: Fill) -> None:
        """Called when news of a trade of its own arrives."""

    def on_reject(self, desk: Desk, order: Order) -> None:
        """Called when news of a rejection arrives; see `order.reason`."""

    def on_end(self, desk: Desk) -> None:
        """Called once trading is over and its resting orders have been cancelled."""


class StrategyError(MarketloomError):
    """A user's strategy raised an exception. The message ends with their traceback."""


def blame(context: str, error: BaseException) -> StrategyError:
    """`context`, then the traceback from the first frame of the user's own code."""
    ours, frames = Path(__file__).parents[2], error.__traceback__
    while frames and (
        (file := frames.tb_frame.f_code.co_filename).startswith("<frozen")
        or Path(file).is_relative_to(ours)
    ):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return StrategyError(f"{context}\n{''.join(lines).rstrip()}")
