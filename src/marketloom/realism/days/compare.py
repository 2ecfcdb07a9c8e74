"""Compare simulated trading days with real ones."""

from typing import Any

import numpy as np

from marketloom.core.checks import check_seed
from marketloom.core.days import built_like, prices, returns, volumes
from marketloom.core.errors import DataError
from marketloom.core.hours import format_clock
from marketloom.core.paths import Paths
from marketloom.core.words import count_of, date_span
from marketloom.realism.assessment import assess, check_finite
from marketloom.realism.days.facts import (
    BP,
    DAY_FACTS,
    book_channels,
    day_facts,
    on_ticks,
    slow_lag,
)
from marketloom.realism.days.symbols import on_one_scale, symbol_count
from marketloom.realism.statistics import curves, dependence, series
from marketloom.realism.statistics.curves import Curve
from marketloom.realism.statistics.neighbours import neighbour_check, neighbour_faults
from marketloom.realism.verdict import verdict

_PROFILE_POINTS = 36


def compare_days(
    real: Paths,
    simulated: Paths,
    *,
    training: Paths | None = None,
    tick: float | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Every number and curve of a report on trading days, with a verdict in plain words.

    Args:
        real: the real days, cut to the window that is compared. Labels are symbols.
        simulated: days that cover the window, in bars as fine or finer.
        training: the real days that the model was fitted to, if `real` was held out. They show
            faults that a few held-out days cannot, and tell a changed market from a wrong model.
        tick: round trade prices to this, on all sides.
    """
    check_seed(seed)
    sides = {"real": real, "simulated": simulated}
    if training is not None:
        sides["training"] = training
    sides = _alike(sides, tick)
    symbols = max(map(symbol_count, sides.values()))
    notes = [
        f"{symbols} symbols are pooled, each scaled to the typical one's volatility and volume."
    ] * (symbols > 1)
    if "volume" not in sides["real"].channels:
        notes.append("Volume was not compared, since not both sides have it.")
    real = sides["real"]
    assessment = assess(day_facts, DAY_FACTS, sides, seed)

    description = (
        f"{count_of(len(real), 'real day')}{date_span(real.dates)}, in {_span(1, real)} bars "
        f"from {format_clock(real.times[0])} to {format_clock(real.times[-1])}"
    )

    known, made = (sides.get("training", real), sides["simulated"])
    neighbours = neighbour_check(*(np.log(prices(days))[..., None] for days in (known, made)))

    sides = {side: days[curves.thinned(len(days))] for side, days in sides.items()}
    block = dependence.blocks(sides["real"])
    moves = {side: BP * returns(days) for side, days in sides.items()}
    drawn = {side: _curves(sides[side], moves["real"]) for side in ("real", "simulated")}
    return assessment | {
        "kind": "days",
        "verdict": verdict(assessment, "day", neighbour_faults(neighbours, "day"), notes),
        "neighbours": neighbours,
        "description": description,
        "measures": curves.pooled_measures(_tails, moves, block, seed),
        "distances": [_distance(moves, lag, real, block, seed) for lag in _lags(moves["real"])],
        "curves": curves.overlay(drawn, block),
        "examples": {side: _examples(sides[side]) for side in ("real", "simulated")},
    }


def _alike(sides: dict[str, Paths], tick: float | None) -> dict[str, Paths]:
    like = built_like(sides["simulated"][:1], sides["real"])
    price = "close" if "close" in like.channels else "mid"
    others = [name for name in ("volume", "trades", "spread", "depth") if name in like.channels]
    like = like.select([price, *others])
    result = {}
    for side, days in sides.items():
        days = built_like(days, like)
        check_finite(days.select([price, *{"volume", "trades"} & set(others)]), f"{side} days")
        if (prices(days) <= 0).any() or ("volume" in others and (volumes(days) < 0).any()):
            raise DataError(f"the {side} days hold a price or volume below zero, or a zero price")
        result[side] = on_ticks(days, tick) if tick else days
    return on_one_scale(result)


def _lags(moves: np.ndarray) -> tuple[int, int]:
    return 1, slow_lag(moves.shape[1])


def _span(lag: int, days: Paths) -> str:
    seconds = lag * np.median(np.diff(days.times))
    return f"{seconds:g}-second" if seconds % 60 else f"{seconds / 60:g}-minute"


def _over(moves: np.ndarray, lag: int) -> np.ndarray:
    """Returns over `lag` bars, without overlap."""
    return moves[:, : moves.shape[1] // lag * lag].reshape(len(moves), -1, lag).sum(axis=2)


def _tails(moves: np.ndarray) -> dict[tuple[str, str], float]:
    sizes = np.quantile(np.abs(moves), [0.5, 0.99, 0.999])
    return {
        ("Standard deviation of returns", "bp a bar"): moves.std(),
        ("Median absolute return", "bp"): sizes[0],
        ("Move exceeded once in 100 bars", "bp"): sizes[1],
        ("Move exceeded once in 1,000 bars", "bp"): sizes[2],
        ("Kurtosis, all days pooled", "3 if normal"): float(series.kurtosis(moves.ravel())),
    }


def _distance(
    moves: dict[str, np.ndarray], lag: int, real: Paths, block: np.ndarray, seed: int
) -> dict[str, Any]:
    over = {side: _over(rows, lag).round(6) for side, rows in moves.items()}
    ours = over.pop("real")
    return {
        "name": f"{_span(lag, real)} returns",
        "values": {side: curves.ks_distance(ours, rows) for side, rows in over.items()},
        "yardstick": dependence.between_halves(
            lambda a, b: np.array(curves.ks_distance(ours[a], ours[b])), block, seed
        ),
    }


def _smallest_move(moves: np.ndarray) -> float:
    """Of a usual day: one tick, if prices lie on ticks."""
    smallest = np.abs(moves).min(axis=1, initial=np.inf, where=moves != 0)
    return float(np.nan_to_num(np.median(smallest), posinf=0))


def _curves(days: Paths, real_moves: np.ndarray) -> list[Curve]:
    moves = BP * returns(days)
    tick, drawn = _smallest_move(real_moves), []
    for lag in _lags(moves):
        over = _over(moves, lag), _over(real_moves, lag)
        drawn.append(curves.distribution(f"{_span(lag, days)} returns", "return (bp)", *over, tick))
    drawn.append(curves.tail("Tails", "absolute return (bp)", moves, real_moves))
    unsigned = series.standardised(np.abs(moves))
    drawn += curves.memory_curves(series.standardised(moves), unsigned, "bar")
    profiles = {("Volatility", "mean absolute return (bp)"): np.abs(moves)}
    if "volume" in days.channels:
        busy = series.standardised(np.sqrt(volumes(days)))
        later = "bars from a volume to an absolute return"
        drawn += [
            curves.correlations("Volume autocorrelation", "lag (bars)", busy, busy, range(1, 61)),
            curves.correlations("Volume and volatility", later, busy, unsigned, range(-15, 16)),
        ]
        profiles["Volume", "volume a bar"] = volumes(days)
    for name, rows in book_channels(days).items():
        profiles[DAY_FACTS[name].name, DAY_FACTS[name].unit] = rows[:, 1:]
    count = min(_PROFILE_POINTS, moves.shape[1])
    clock = series.stretch_means(days.times[None, 1:], count)[0]
    for (name, unit), rows in profiles.items():
        profile = series.stretch_means(rows, count)
        drawn.append(Curve(f"{name} through the day", "", unit, clock, profile, ("clock",)))
    return drawn


def _examples(days: Paths) -> dict[str, np.ndarray]:
    price = prices(days)
    return curves.examples(days.times, 100 * np.log(price / price[:, :1]))
