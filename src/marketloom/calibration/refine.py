"""Bring the many shape settings of a market like `equity` close to real days, before any search.

A search cannot afford twenty dimensions, but the mean stylised facts are nearly linear in them.
Pairs of days on the same randomness, with every setting nudged one way in the first and the
other way in the second, give all the slopes from one regression. Gauss-Newton steps then close
the gap to the real facts. Each setting is held toward its starting value by a prior, so one that
the data says nothing about stays put.
"""

import hashlib
import json
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from marketloom import __version__
from marketloom.core.cluster import Workers
from marketloom.core.days import TradingDays, built_like
from marketloom.core.folder import plain
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.market import Market
from marketloom.market.curves import intraday_curves
from marketloom.market.estimates import MAX_ORDERS_PER_MINUTE
from marketloom.realism import DAY_FACTS, day_facts, fact_matrix, on_ticks
from marketloom.realism.days.symbols import on_one_scale


class Knob(NamedTuple):
    """`doubt` is the prior's standard deviation, in logs if `low` is positive."""

    low: float
    high: float
    doubt: float

    def moved(self, value: float, doubts: float) -> float:
        shift = doubts * self.doubt
        moved = value * math.exp(shift) if self.low > 0 else value + shift
        return min(max(moved, self.low), self.high)

    def between(self, start: float, end: float) -> float:
        if self.low > 0:
            start, end = (math.log(max(value, self.low)) for value in (start, end))
        return (end - start) / self.doubt


KNOBS = {
    "fundamental.volatility_bp": Knob(0.1, 5000, 0.5),
    "orders.size": Knob(1e-12, 1e12, 0.5),
    "orders.dispersion": Knob(0.1, 1.6, 0.25),
    "fundamental.shock_bp": Knob(0.01, 2000, 0.4),
    "fundamental.overreaction": Knob(-0.5, 0.8, 0.15),
    "fundamental.overreaction_seconds": Knob(8, 1200, 0.6),
    "fundamental.excited_pace": Knob(0, 0.8, 0.1),
    "fundamental.excited_variance": Knob(0, 0.6, 0.08),
    "fundamental.leverage": Knob(-0.3, 0.3, 0.035),
    "activity.slow_waves": Knob(0.02, 1.2, 0.3),
    "activity.fast_waves": Knob(0.02, 1.2, 0.3),
    "activity.fast_seconds": Knob(20, 1200, 0.4),
    "activity.flurries": Knob(0.02, 2.5, 0.25),
    "activity.flurry_share": Knob(0.02, 1, 0.3),
    "activity.flurry_seconds": Knob(2, 120, 0.5),
    "activity.shared_clock": Knob(0, 2.5, 0.25),
    "activity.volatility_waves": Knob(0.01, 0.8, 0.4),
    "dealer.spread_bp": Knob(0.01, 1000, 0.7),
    "dealer.size": Knob(0.02, 200, 0.25),
    "dealer.crossing": Knob(0, 1, 0.15),
    "institution.informed": Knob(0, 1, 0.06),
    "institution.patience": Knob(0, 1, 0.3),
    "institution.orders_per_minute": Knob(0.5, MAX_ORDERS_PER_MINUTE, 0.5),
}
_LEVELS = {"volatility": "activity.day_volatility", "volume": "activity.day_volume"}
MATCHED = (*KNOBS, *_LEVELS.values(), "activity.day_correlation")

# As shares of the budget: each round's days at its settings, and its pairs of days for new slopes.
_ROUNDS = ((0.03, 0.08), (0.05, 0), (0.1, 0.14), (0.13, 0), (0.25, 0))
_DAYS_IN_A_TASK = 16
_NUDGES = np.array([0.7 * min(1, 0.3 / knob.doubt) for knob in KNOBS.values()])
_LONGEST_STEP = 2.5
# No model matches a fact more closely than this share of its spread across days.
_MODEL_ERROR = 0.12
# The levels that users look at first are matched to this share, however few the days.
_HEADLINES, _HEADLINE_ERROR = ("volatility", "volume", "spread", "depth"), 0.03
# The preset's spreads across days count as this many real days.
_PRIOR_DAYS = 8


def refine(
    market: Market,
    days: TradingDays,
    *,
    seed: int,
    pool: Workers,
    budget: int,
    checkpoints: Path | None = None,
) -> Market:
    """`market` with its shape settings matched to the days, in about `budget` simulated ones."""
    real = on_one_scale({"real": on_ticks(days.paths, days.tick)})["real"]
    facts = day_facts(real)
    observed, start = fact_matrix(facts, DAY_FACTS), market
    rounds = [
        (
            math.ceil(share * budget / _DAYS_IN_A_TASK) * _DAYS_IN_A_TASK,
            max(round(pair_share * budget), 2 * len(KNOBS)) if pair_share else 0,
        )
        for share, pair_share in _ROUNDS
    ]
    checkpoint = checkpoints and checkpoints / _checkpoint_name(market, days, seed, budget)
    done = _recalled(checkpoint)
    rng, first_day, slopes = np.random.default_rng(seed), 0, np.empty(0)
    seed = int(rng.integers(2**63))
    with progress("Matching the facts", sum(n + 2 * pairs for n, pairs in rounds)) as advance:

        def run(task: Callable[[Any], Any], items: Iterable[Any], days_each: int) -> Iterator[Any]:
            for outcome in pool.map(task, items, ahead=8 * pool.slots):
                advance(days_each)
                yield outcome

        for number, (count, pairs) in enumerate(rounds):
            nudges = rng.choice([-1.0, 1.0], (pairs, len(KNOBS))) * _NUDGES
            if number < len(done):
                advance(count + 2 * pairs)
                slopes = np.array(done[number]["slopes"], order="F")
            else:
                tasks = range(first_day, first_day + count, _DAYS_IN_A_TASK)
                sample = partial(_days, market, days.session[:1], seed)
                sessions = Paths.concatenate(list(run(sample, tasks, _DAYS_IN_A_TASK)))
                simulated = _matrix(sessions, real)
                if pairs:
                    pair = partial(_pair, market, real[:1], seed)
                    moves, effects = zip(*run(pair, enumerate(nudges, first_day), 2), strict=True)
                    slopes = np.linalg.lstsq(np.array(moves), np.array(effects))[0].T
                step = _step(list(facts), observed, simulated, slopes, _between(start, market))
                changes = (
                    _moved(market, step)
                    | _curves(market, days.session, sessions)
                    | _day_spreads(start, market, list(facts), observed, simulated)
                )
                done.append({"changes": changes, "slopes": slopes})
                if checkpoint:
                    checkpoint.write_text(json.dumps(plain(done)))
            first_day += max(count, pairs)
            market = market.changed(done[number]["changes"])
    return market


def _checkpoint_name(market: Market, days: TradingDays, seed: int, budget: int) -> str:
    """A name that changes with the data, the settings and, through one day, the simulator."""
    plan = (__version__, market.settings.model_dump_json(), days.window, seed, budget, KNOBS)
    digest = hashlib.sha256(repr(plan).encode())
    for paths in (days.session, market.sample(1, seed=seed)):
        digest.update(paths.values.tobytes())
    return f"matching-{digest.hexdigest()[:24]}.json"


def _recalled(checkpoint: Path | None) -> list[dict[str, Any]]:
    """The rounds that an interrupted run finished."""
    try:
        done = json.loads(checkpoint.read_text()) if checkpoint else []
    except (OSError, ValueError):
        return []
    if done:
        logging.getLogger("marketloom").info("Resuming the matching of facts.")
    return done


def _matrix(days: Paths, real: Paths) -> np.ndarray:
    return fact_matrix(day_facts(built_like(days, real)), DAY_FACTS)


def _days(market: Market, real: Paths, seed: int, first: int) -> Paths:
    return built_like(market.sample(_DAYS_IN_A_TASK, seed=seed, start=first), real)


def _pair(
    market: Market, real: Paths, seed: int, task: tuple[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    day, nudge = task
    low, high = (market.changed(_moved(market, sign * nudge)) for sign in (-1, 1))
    both = Paths.concatenate([side.sample(1, seed=seed, start=day) for side in (low, high)])
    return _between(low, high), np.diff(_matrix(both, real), axis=0)[0]


def _moved(market: Market, doubts: np.ndarray) -> dict[str, Any]:
    moves = zip(KNOBS, doubts.tolist(), strict=True)
    return {name: KNOBS[name].moved(market.settings.get(name), move) for name, move in moves}


def _between(start: Market, end: Market) -> np.ndarray:
    return np.array([KNOBS[n].between(start.settings.get(n), end.settings.get(n)) for n in KNOBS])


def _step(
    facts: list[str],
    observed: np.ndarray,
    simulated: np.ndarray,
    slopes: np.ndarray,
    travelled: np.ndarray,
) -> np.ndarray:
    """The move, in doubts, that best trades the gap in the facts against the prior."""
    variance = np.maximum(simulated.var(axis=0), observed.var(axis=0)) + 1e-4
    error = np.sqrt(variance * (1 / len(observed) + _MODEL_ERROR**2))
    error = np.where(np.isin(facts, _HEADLINES), _HEADLINE_ERROR, error)
    gap = (observed.mean(axis=0) - simulated.mean(axis=0)) / error
    # A fact that the model cannot reach must not drag the others with it.
    weight = np.ones(len(gap))
    for _ in range(5):
        design = np.r_[slopes * (weight / error)[:, None], np.eye(len(travelled))]
        step = np.linalg.lstsq(design, np.r_[gap * weight, -travelled])[0]
        weight = (1 + (gap - slopes @ step / error) ** 2 / 9) ** -0.5
    return step * min(1.0, _LONGEST_STEP / np.abs(step).max())


def _curves(market: Market, real: Paths, simulated: Paths) -> dict[str, Any]:
    """Scale each intraday curve by what its output lacks."""
    wanted, found = intraday_curves(real), intraday_curves(simulated)
    curves = {}
    for name in wanted:
        curve = np.array(market.settings.get(name)) * (wanted[name] / found[name]) ** 0.8
        curves[name] = (curve / curve.mean()).clip(0.01, 100).round(3).tolist()
    return curves


def _day_spreads(
    start: Market, market: Market, facts: list[str], observed: np.ndarray, simulated: np.ndarray
) -> dict[str, Any]:
    """Give the day factors whatever variance across days the rest of the model leaves over."""
    levels = [fact for fact in _LEVELS if fact in facts]
    if len(observed) < 2:
        return {}

    def day_factors(market: Market) -> np.ndarray:
        spreads = np.array([market.settings.get(_LEVELS[fact]) for fact in levels])
        correlation = market.settings.get("activity.day_correlation")
        return np.outer(spreads, spreads) * np.where(np.eye(len(levels)), 1, correlation)

    real, own = (np.cov(m[:, [facts.index(f) for f in levels]].T) for m in (observed, simulated))
    trust = (len(observed) - 1) / (len(observed) - 1 + _PRIOR_DAYS)
    wanted = trust * (day_factors(market) + real - own) + (1 - trust) * day_factors(start)
    spreads = np.sqrt(np.diag(wanted).clip(1e-4, 1))
    changes = {_LEVELS[fact]: float(spread) for fact, spread in zip(levels, spreads, strict=True)}
    if len(levels) == 2:
        changes["activity.day_correlation"] = float(np.clip(wanted[0, 1] / spreads.prod(), -1, 1))
    return changes
