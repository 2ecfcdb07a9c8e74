"""A Python strategy in a compiled market."""

import copy
import heapq
from dataclasses import replace

from marketloom.core.errors import ModelError
from marketloom.execution.strategies.base import Strategy, blame
from marketloom.execution.trading.blotter import Blotter, Fill
from marketloom.execution.trading.desk import Desk
from marketloom.execution.trading.trader import Trader
from marketloom.execution.window import Window
from marketloom.market import SECOND, Day

MAX_CALLS_PER_DAY = 1_000_000


class Guest:
    """Calls a Python strategy. Its wakes are on the exchange's clock, a latency before its own."""

    def __init__(self, day: Day, account: int, trader: Trader, window: Window) -> None:
        assert isinstance(trader.strategy, Strategy)
        self._day, self._trader, self._calls = day, trader, 0
        self._strategy = copy.deepcopy(trader.strategy)
        if self._strategy.interval is not None:
            window = replace(window, interval=round(self._strategy.interval * SECOND))
        self._window = window
        self._desk: Desk | None = None
        self._timer = max(window.start - trader.latency, 0)
        self._alarms: list[int] = []
        self.blotter = Blotter(day, account, trader.latency, window.end - 1)
        day.watch(account)

    @property
    def next_wake(self) -> int:
        answers = self.blotter.answers
        return min([self._timer, *self._alarms[:1], answers[0][0] if answers else self._timer])

    def attend(self) -> None:
        now, window = self._day.now, self._window
        self._tell_news()
        rings = now >= self._timer
        if rings:
            self._timer += window.interval
            if self._timer + 2 * self._trader.latency >= self.blotter.deadline:
                self._timer = window.close
        while self._alarms and self._alarms[0] <= now:
            heapq.heappop(self._alarms)
            rings = True
        if rings:
            self._call("on_timer")

    def finish(self) -> None:
        self._tell_news()
        self._call("on_end")

    def _tell_news(self) -> None:
        for item in self.blotter.news():
            self._call("on_fill" if isinstance(item, Fill) else "on_reject", item)

    def _call(self, hook: str, *details: object) -> None:
        if self._desk is None:
            self._desk = Desk(self.blotter, self._window, self._trader.lots, self._alarms)
            self._call("on_start")
        self._calls += 1
        if self._calls > MAX_CALLS_PER_DAY:
            raise ModelError(
                f"{self._trader.name} was called {MAX_CALLS_PER_DAY:,} times {self._when()}; "
                f"it may be answering each {hook} in a way that causes another"
            )
        try:
            getattr(self._strategy, hook)(self._desk, *details)
        except (Exception, SystemExit) as error:
            repeat = f"--seed {self._day.seed} --first-day {self._day.number} -n 1"
            context = f"{self._trader.name} failed {self._when()}; to repeat it, add {repeat}"
            raise blame(context, error) from error

    def _when(self) -> str:
        assert self._desk
        return f"on day {self._day.number} at {self._desk.clock} with seed {self._day.seed}"
