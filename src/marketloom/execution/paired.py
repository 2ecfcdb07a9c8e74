"""Each day run once without any trader and once for each trial, on the same random draws."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from marketloom.core.checks import check_seed, check_whole
from marketloom.core.cluster import workers
from marketloom.core.progress import progress
from marketloom.execution.costs.outcome import Outcome, measure
from marketloom.execution.costs.replay import Replay
from marketloom.execution.strategies.base import Strategy
from marketloom.execution.trading.session import Session
from marketloom.execution.trading.trader import Trial
from marketloom.execution.window import STEPS
from marketloom.market import Day, Market

MAX_DAYS = 50_000
_DAYS_PER_TASK = 20


def check_days(n: int, first_day: int, seed: int) -> range:
    check_seed(seed)
    first_day = check_whole("first_day", first_day, 0, 2**40)
    return range(first_day, first_day + check_whole("the number of days", n, 1, MAX_DAYS))


def run_paired(
    market: Market, trials: Sequence[Trial], days: range, seed: int, scheduler: str | None = None
) -> list[Outcome]:
    """For each trader of each trial in turn, its outcomes with a row for each day."""
    task, pieces = _Task(market, trials, seed), []
    # A user's code may keep state in its module, so on this machine it runs in order of day.
    in_order = any(isinstance(t.strategy, Strategy) for trial in trials for t in trial.traders)
    with workers(scheduler) as pool, progress("Trading", len(days)) as advance:
        size = min(_DAYS_PER_TASK, -(-len(days) // (4 * pool.slots)))
        chunks = [days[first : first + size] for first in range(0, len(days), size)]
        local = in_order and scheduler is None
        for piece in map(task, chunks) if local else pool.map(task, chunks, 8 * pool.slots):
            pieces += piece
            advance(len(piece))
    return [_stacked(rows) for rows in zip(*pieces, strict=True)]


def _stacked(rows: Sequence[Outcome]) -> Outcome:
    rejections: Counter[str] = sum((row.pop("rejections") for row in rows), Counter())
    return {key: np.array([row[key] for row in rows]) for key in rows[0]} | {
        "rejections": rejections
    }


class _Task:
    """Runs some days on engines that it keeps for the next call, one set for each thread."""

    def __init__(self, market: Market, trials: Sequence[Trial], seed: int) -> None:
        self._arguments = market, trials, seed
        self._idle: list[_Engines] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return _Task, self._arguments

    def __call__(self, days: range) -> list[list[Outcome]]:
        market, trials, seed = self._arguments
        try:
            engines = self._idle.pop()
        except IndexError:
            engines = _Engines(market, trials)
        outcomes = [engines.run(number, seed) for number in days]
        self._idle.append(engines)
        return outcomes


class _Engines:
    def __init__(self, market: Market, trials: Sequence[Trial]) -> None:
        self._control = Replay(Day(market, recording=True))
        sessions = [Session(market, trial) for trial in trials]
        self._sessions = [(session, Replay(session.day)) for session in sessions]
        self._logs = sessions[0].day.logs
        self._driven, self._unshocked = market.driver is not None, None
        if market.settings.scenario.shock_time and not self._driven:
            calm = market.changed({"scenario.shock_time": None, "scenario.shock_bp": 0})
            self._unshocked = Replay(Day(calm, recording=True))

    def run(self, number: int, seed: int) -> list[Outcome]:
        self._control.day.open(number, seed=seed).advance()
        self._control.day.check_alive()
        if self._unshocked:
            self._unshocked.day.open(number, seed=seed).advance()
        outcomes = []
        for session, replay in self._sessions:
            # Each is measured before the next runs, so one set of logs serves them all.
            session.day.logs = self._logs
            rejections = session.run(number, seed)
            self._logs = session.day.logs
            for trader, account, rejected in zip(
                session.traders, session.accounts, rejections, strict=True
            ):
                outcome = measure(replay, self._control, account, trader.lots, session.window)
                luck = self._luck(outcome.pop("control_mids"), session.window.grid[: STEPS + 1])
                outcomes.append(outcome | {"luck": luck, "rejections": rejected})
        return outcomes

    def _luck(self, mids: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Price moves, in basis points, whose mean is zero. A set shock or path is not luck."""
        if self._unshocked:
            mids = self._unshocked.prices(times, np.zeros_like(times))[0]
        return 1e4 * np.diff(mids) / mids[0] * (not self._driven)
