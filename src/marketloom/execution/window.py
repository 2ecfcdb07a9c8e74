"""When an order is worked, and the times at which its effect is read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from marketloom.core.checks import check_number, is_number
from marketloom.core.errors import SettingError
from marketloom.market import SECOND, MarketSettings
from marketloom.market.exchange.records import MAX_ORDER_SIZE

STEPS = 60
MAX_TIMER_WAKES = 200_000

_WARM_UP_SECONDS, _USUAL_SECONDS = 1800, 3600
_USUAL_SLICES = 120


@dataclass(frozen=True)
class Window:
    """Nanoseconds of trading since the open. `interval` is the time between slices.

    Unless it was `given`, a built-in strategy may shorten the interval to keep its slices small.
    """

    start: int
    end: int
    interval: int
    close: int
    given: bool

    @classmethod
    def between(
        cls,
        settings: MarketSettings,
        start: str | None = None,
        end: str | None = None,
        interval: float | None = None,
    ) -> Window:
        """From times of day. By default an hour, starting half an hour after the open."""
        session = settings.exchange.hours.seconds
        last = None if end is None else settings.elapsed("--end", str(end))
        first = min(_WARM_UP_SECONDS, session // 4)
        if start is not None:
            first = settings.elapsed("--start", str(start))
        elif last is not None and last <= first:
            first = 0
        last = min(first + _USUAL_SECONDS, session) if last is None else last
        if last <= first:
            raise SettingError(
                f"there is no trading time from {start or 'the open'} to {end or 'the close'}; "
                "--end must be after --start"
            )
        return cls.of_seconds(first, last, session, interval)

    @classmethod
    def of_seconds(
        cls, start: float, end: float, close: float, interval: float | None = None
    ) -> Window:
        given = interval is not None
        if interval is None:
            interval = min(max((end - start) / _USUAL_SLICES, 1), 30)
        check_interval(interval, end - start)
        first, last, step, final = (round(time * SECOND) for time in (start, end, interval, close))
        return cls(first, last, step, final, given)

    @cached_property
    def grid(self) -> np.ndarray:
        """`STEPS` equal steps to the end, finely for as long again, then coarsely to the close."""
        during = np.linspace(self.start, self.end, STEPS + 1)
        soon = np.linspace(self.end, self.later, STEPS // 2 + 1)
        rest = np.linspace(self.later, self.close, STEPS // 2 + 1)
        return np.unique(np.r_[during, soon, rest].round().astype(np.int64))

    @property
    def later(self) -> int:
        """As long after the end as the order lasted, or the close if that is sooner."""
        return min(2 * self.end - self.start, self.close)


def check_interval(interval: Any, duration: float) -> None:
    check_number("interval", interval, duration / MAX_TIMER_WAKES, 86_400)


def whole_units(amount: Any, unit: float) -> int | None:
    """How many ticks or lots `amount` is, or None unless it is a whole number of them."""
    if not (is_number(amount) and abs(amount) < 1e100):
        return None
    units = float(amount) / unit
    if abs(units - round(units)) > 1e-6 + 1e-14 * abs(units):
        return None
    return round(units)


def lots_of(quantity: Any, settings: MarketSettings) -> int:
    """An order's signed size in lots."""
    lot = settings.exchange.lot
    check_number("quantity", quantity, -MAX_ORDER_SIZE * lot, MAX_ORDER_SIZE * lot)
    lots = whole_units(quantity, lot)
    if lots is None:
        raise SettingError(f"quantity {quantity:.12g} must be a multiple of the lot, {lot:g}")
    return lots
