"""Drop placeholders and bad ticks.

A bad tick is a run of up to ten prices that leaves its neighbours by 12 usual moves, and by 10
times the moves around it, and comes straight back. A crash is surrounded by other large moves, and
stays.
"""

import numpy as np

from marketloom.core.words import listed
from marketloom.data.cleaning.moves import jump_rows, usual_move
from marketloom.data.series import Series

_LONGEST_SPIKE = 10
_NEIGHBOURS = 20
_USUAL_MOVES, _SMALLEST_LEAP, _TIMES_NEIGHBOURS = 12, 0.005, 10


def without_bad_ticks(series: Series) -> Series:
    """The rows less placeholders at or below zero, and spikes that come straight back."""
    if len(series) and series.prices.min() <= 0:
        if _lives_near_zero(series.prices):
            return series
        series = series.without(series.prices <= 0, "price at or below zero")
    prices = series.prices
    if len(prices) < 8 or not (bad := _spikes(prices)).any():
        return series
    found = [f"{prices[row]:g} at {series.stamp_text(row)}" for row in np.flatnonzero(bad)[:3]]
    return series.without(bad, "bad tick").noted(f"bad ticks include {listed(found)} (--raw)")


def _lives_near_zero(prices: np.ndarray) -> bool:
    """Rates and spreads walk down to zero, and returns live around it. Prices do neither."""
    above = prices[prices > 0]
    steps = np.abs(np.diff(above))
    walks_down = steps.any() and above.min() < 10 * np.median(steps[steps > 0])
    return len(above) < (0.99 if walks_down else 0.8) * len(prices)


def _spikes(prices: np.ndarray) -> np.ndarray:
    least = max(_USUAL_MOVES * usual_move(prices), _SMALLEST_LEAP)
    jumps = jump_rows(prices, least)
    bad = np.zeros(len(prices), bool)
    for length in range(1, _LONGEST_SPIKE + 1) if len(jumps) > 1 else ():
        first = jumps[np.isin(jumps + length, jumps)]
        first = first[~bad[first - 1] & ~bad[first]]
        if not len(first):
            continue
        away = np.abs(np.log(prices[first] / prices[first - 1]))
        back = np.abs(np.log(prices[first + length] / prices[first - 1]))
        alone = away > _TIMES_NEIGHBOURS * _move_around(prices, first, length)
        spikes = first[alone & (back < away / 4)]
        bad[spikes[:, None] + np.arange(length)] = True
    # An end has no neighbour to come back to, so only a gross error shows there.
    for end, inner, beyond in ((0, 1, 2), (-1, -2, -3)):
        away, onward = np.abs(np.log(prices[[end, beyond]] / prices[inner]))
        bad[end] = away > max(least, 1.0) and onward < least
    return bad


def _move_around(prices: np.ndarray, first: np.ndarray, length: int) -> np.ndarray:
    steps = np.arange(_NEIGHBOURS)
    sides = np.stack([first[:, None] - 1 - steps, first[:, None] + length + steps])
    moves = np.abs(np.diff(np.log(prices[sides.clip(0, len(prices) - 1)])))
    # The upper quartile, so that a second bad tick nearby does not hide the first.
    return np.quantile(moves, 0.75, axis=2).max(axis=0, initial=0)
