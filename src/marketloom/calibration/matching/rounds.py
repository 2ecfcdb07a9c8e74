"""The rounds of simulation: days at the present settings, and pairs of days for the slopes."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from marketloom.calibration.matching import corrections, knobs
from marketloom.calibration.matching.facts import Facts
from marketloom.calibration.matching.journal import Journal
from marketloom.core.cluster import Workers
from marketloom.core.days import TradingDays, built_like
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.market import Market

# As shares of the budget: each round's days at its settings, and its pairs of days for new slopes.
_ROUNDS = ((0.03, 0.08), (0.05, 0), (0.1, 0.14), (0.13, 0), (0.25, 0))
_DAYS_IN_A_TASK = 16


def match_facts(
    market: Market,
    days: TradingDays,
    *,
    seed: int,
    pool: Workers,
    budget: int,
    checkpoints: Path | None = None,
) -> Market:
    """`market` with its shape settings matched to the days, in about `budget` simulated ones."""
    start, real, rounds = market, Facts.of(days), _rounds(budget)
    journal = Journal(checkpoints, market, days, seed, budget)
    random, first_day, slopes = np.random.default_rng(seed), 0, np.empty(0)
    seed = int(random.integers(2**63))
    with progress("Matching the facts", sum(n + 2 * pairs for n, pairs in rounds)) as advance:

        def run(task: Callable[[Any], Any], items: Iterable[Any], days_each: int) -> Iterator[Any]:
            for outcome in pool.map(task, items, ahead=8 * pool.slots):
                advance(days_each)
                yield outcome

        for number, (count, pairs) in enumerate(rounds):
            nudges = random.choice([-1.0, 1.0], (pairs, len(knobs.NUDGES))) * knobs.NUDGES
            if number < len(journal.rounds):
                advance(count + 2 * pairs)
            else:
                tasks = range(first_day, first_day + count, _DAYS_IN_A_TASK)
                sample = partial(_days, market, days[:1], seed)
                sessions, facts = zip(*run(sample, tasks, _DAYS_IN_A_TASK), strict=True)
                simulated = Facts(real.names, np.concatenate(facts))
                if pairs:
                    pair = partial(_pair, market, days[:1], seed)
                    moves, effects = zip(*run(pair, enumerate(nudges, first_day), 2), strict=True)
                    slopes = np.linalg.lstsq(np.array(moves), np.array(effects))[0].T
                journal.add(
                    corrections.shape_settings(start, market, real, simulated, slopes)
                    | corrections.curves(market, days.session, Paths.concatenate(sessions))
                    | corrections.day_spreads(start, market, real, simulated),
                    slopes,
                )
            changes, slopes = journal.rounds[number]
            market, first_day = market.changed(changes), first_day + max(count, pairs)
    return market


def _rounds(budget: int) -> list[tuple[int, int]]:
    """Each round's number of days, and of pairs: enough for the regression, if it has any."""
    return [
        (
            math.ceil(share * budget / _DAYS_IN_A_TASK) * _DAYS_IN_A_TASK,
            max(round(pair_share * budget), 2 * len(knobs.KNOBS)) if pair_share else 0,
        )
        for share, pair_share in _ROUNDS
    ]


def _days(market: Market, like: TradingDays, seed: int, first: int) -> tuple[Paths, np.ndarray]:
    days = _as_read(market.sample(_DAYS_IN_A_TASK, seed=seed, start=first), like)
    return days.session, Facts.of(days).values


def _pair(
    market: Market, like: TradingDays, seed: int, task: tuple[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The move of the knobs between two versions of one day, and its effect on the facts."""
    day, nudge = task
    low, high = (market.changed(knobs.moved(market, sign * nudge)) for sign in (-1, 1))
    both = Paths.concatenate([side.sample(1, seed=seed, start=day) for side in (low, high)])
    return knobs.between(low, high), np.diff(Facts.of(_as_read(both, like)).values, axis=0)[0]


def _as_read(bars: Paths, like: TradingDays) -> TradingDays:
    """Simulated days with only what the real ones show."""
    opens = np.where(bars.channel("trades") > 0, bars.channel("open"), np.nan)
    session = built_like(bars, like.session)
    return replace(like, session=session, opens=None if like.opens is None else opens)
