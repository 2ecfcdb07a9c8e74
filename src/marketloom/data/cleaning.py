"""Put rows in order, and catch what a model must not learn: bad ticks and splits.

Both are judged against the series' usual move, the 90th percentile of its nonzero absolute log
returns. A bad tick is a run of up to ten prices that leaves its neighbours by 12 usual moves,
and by 10 times the moves around it, and comes straight back; a crash is surrounded by other
large moves, and stays. A split is a lasting overnight jump by nearly a round ratio.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.data.series import NO_STAMP, WHOLE_DAY, Series, carried_forward, listed

_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 1000, 10000])
_LONGEST_SPIKE = 10
_NEIGHBOURS = 20
_BLOCK = 32_768


def without_blanks(series: Series) -> Series:
    """The rows that have a time and a price."""
    if series.kind == "bars" and "close" not in series.columns:
        series = replace(series, kind="quotes")
    if series.simulated and {"close", "mid"} <= series.columns.keys():
        close, mid = series.columns["close"], series.columns["mid"]
        np.copyto(close, mid, where=np.isnan(close))
    series = series.without(series.stamps == NO_STAMP, "no readable time")
    return series.without(np.isnan(series.prices), "no price")


def _refuse_twelve_hour_clock(series: Series) -> None:
    """Sorting such rows would put each afternoon before its morning."""
    date, hour = np.divmod(series.stamps // (WHOLE_DAY // 24), 24)
    noons = np.flatnonzero((hour[:-1] == 12) & (hour[1:] == 1) & (date[:-1] == date[1:]))
    if len(noons) and hour.min() >= 1 and hour.max() <= 12:
        raise DataError(
            f"{listed(series.sources)}: {series.stamp_text(noons[0] + 1)} follows "
            f"{series.stamp_text(noons[0])}, like a 12-hour clock without AM and PM; "
            "save the times with those, or on a 24-hour clock"
        )


def in_time_order(series: Series) -> Series:
    """The rows sorted, with one bar to a stamp."""
    stamps = series.stamps
    if (stamps[1:] > stamps[:-1]).all():
        return series
    backwards = np.count_nonzero(stamps[1:] < stamps[:-1])
    if backwards > np.count_nonzero(stamps[1:] > stamps[:-1]):
        series = series.take(slice(None, None, -1)).noted("rows were newest first")
    elif backwards:
        series = series.noted("rows were out of order")
    if (series.stamps[1:] < series.stamps[:-1]).any():
        _refuse_twelve_hour_clock(series)
        series = series.take(np.argsort(series.stamps, kind="stable"))
    if series.kind != "bars":
        return series
    repeated = np.append(series.stamps[1:] == series.stamps[:-1], False)
    rows = np.flatnonzero(repeated)
    differing = rows[~np.isclose(series.prices[rows], series.prices[rows + 1], rtol=1e-6, atol=0)]
    if len(differing) > max(2, len(series) / 5):
        raise DataError(
            f"{listed(series.sources)}: {len(differing):,} rows share a time, such as "
            f"{series.stamp_text(differing[0])}, but not a price; name the column that tells them "
            "apart with --column symbol=NAME or --column time=NAME"
            + "; for ready-made paths, call the columns path and step"
            * (series.clock == "steps")
        )
    if len(differing):
        series = series.noted(f"{len(differing):,} repeated times differ in price; kept the last")
    return series.without(repeated, "repeated time")


def without_bad_ticks(series: Series) -> Series:
    """The rows less placeholders at or below zero, and spikes that come straight back."""
    prices = series.prices
    if len(prices) and prices.min() <= 0:
        above = prices[prices > 0]
        # Rates and spreads walk down to zero, and returns live around it. Prices do neither.
        if len(above) < 0.8 * len(prices):
            return series
        steps = np.abs(np.diff(above))
        near_zero = above.min() < 10 * np.median(steps[steps > 0]) if steps.any() else False
        if near_zero and len(above) < 0.99 * len(prices):
            return series
        series = series.without(prices <= 0, "price at or below zero")
        prices = series.prices
    if len(prices) < 8:
        return series
    usual = _usual_move(prices)
    least = max(12 * usual, 0.005)
    jumps = _jumps(prices, least)
    bad = np.zeros(len(prices), bool)
    for length in range(1, _LONGEST_SPIKE + 1):
        first = jumps[np.isin(jumps + length, jumps)] if len(jumps) > 1 else jumps[:0]
        first = first[~bad[first - 1] & ~bad[first]]
        if not len(first):
            continue
        away = np.abs(np.log(prices[first] / prices[first - 1]))
        back = np.abs(np.log(prices[first + length] / prices[first - 1]))
        spikes = first[(back < away / 4) & (away > 10 * _move_around(prices, first, length))]
        bad[spikes[:, None] + np.arange(length)] = True
    # An end has no neighbour to come back to, so only a gross error shows there.
    for end, inner, beyond in ((0, 1, 2), (-1, -2, -3)):
        away, onward = np.abs(np.log(prices[[end, beyond]] / prices[inner]))
        bad[end] = away > max(least, 1.0) and onward < least
    if not bad.any():
        return series
    found = [f"{prices[row]:g} at {series.stamp_text(row)}" for row in np.flatnonzero(bad)[:3]]
    return series.without(bad, "bad tick").noted(f"bad ticks include {listed(found)} (--raw)")


def split_adjusted(series: Series) -> Series:
    """Earlier prices and volumes restated in the shares that trade after each split."""
    prices = series.prices
    if len(prices) < 4 or series.clock == "steps" or prices.min() <= 0:
        return series
    jumps = _jumps(prices, max(6 * _usual_move(prices), 0.3))
    factors = {}
    for row in jumps[np.argsort(jumps)][:100]:
        move = prices[row - 1] / prices[row]
        if ratio := _split_ratio(series, row, move):
            factors[row] = ratio
            shares = f"{ratio:g}-for-1" if ratio > 1 else f"1-for-{1 / ratio:g}"
            note = f"adjusted for a {shares} split at {series.stamp_text(row)} (--raw)"
        else:
            note = f"kept a move of {1 / move - 1:+.0%} at {series.stamp_text(row)}; check it"
        series = series.noted(note)
    if not factors:
        return series
    later = np.cumprod([1.0, *reversed(factors.values())])[::-1]
    scale = np.repeat(later, np.diff([0, *factors, len(prices)]))
    powers = {"close": -1, "mid": -1, "spread": -1, "volume": 1, "depth": 1}
    restated = {n: v * scale ** powers[n] for n, v in series.columns.items() if n in powers}
    return replace(series, columns=series.columns | restated)


def with_own_volumes(series: Series) -> Series:
    """Each row's own volume, where the file gives the day's running total."""
    volume = series.columns.get("volume")
    if volume is None or not series.intraday:
        return series
    steps = np.diff(volume[:_BLOCK])
    days = np.ptp(series.stamps[:_BLOCK]) // WHOLE_DAY + 1
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    # A total falls once a session. Any other volume falls about as often as it rises.
    if falls > 2 * days or rises < 5 * falls + 30:
        return series
    total = carried_forward(np.where(volume > 0, volume, np.nan))
    own = np.diff(total, prepend=np.nan)
    own = np.nan_to_num(np.where(own >= 0, own, total))
    return replace(series, columns=series.columns | {"volume": own}).noted(
        "volume is a running total, so each row takes its increase (--raw)"
    )


def _split_ratio(series: Series, row: int, move: float) -> float | None:
    size = max(move, 1 / move)
    nearest = _RATIOS[np.abs(np.log(_RATIOS / size)).argmin()]
    ratio = float(nearest if move > 1 else 1 / nearest)
    tolerance = {1.5: 0.03, 2: 0.08}.get(nearest, 0.15)
    stamps = series.stamps
    if abs(np.log(size / nearest)) > tolerance or stamps[row] - stamps[row - 1] < WHOLE_DAY / 6:
        return None
    if "adjusted" in series.columns:
        before, after = series.columns["adjusted"][row - 1 : row + 1]
        return ratio if abs(before / after - 1) < abs(move - 1) / 2 else None
    volume = series.columns.get("volume")
    if volume is None or not volume[:row].any():
        return ratio if nearest >= 2 else None
    # A crash trades many times the usual value; a split does not.
    day = max(1, np.searchsorted(stamps, stamps[row] + WHOLE_DAY * 0.75) - row)
    usual = np.nan_to_num(volume[max(0, row - 10 * day) : row]).mean()
    crash = np.nan_to_num(volume[row : row + day]).mean() > 3 * max(ratio, 1) * usual
    return None if crash and nearest < 10 else ratio


def _usual_move(prices: np.ndarray) -> float:
    rows = np.arange(1, len(prices), len(prices) // 50_000 + 1)
    moves = np.abs(np.log(prices[rows] / prices[rows - 1]))
    moves = moves[moves > 0]
    return float(np.quantile(moves, 0.9 if len(moves) > 50 else 0.6)) if len(moves) else np.inf


def _jumps(prices: np.ndarray, least: float) -> np.ndarray:
    """The rows whose absolute log return is above `least`."""
    limit = np.exp(min(least, 100))
    found = []
    # In blocks that fit the cache.
    for start in range(0, len(prices) - 1, _BLOCK):
        block = prices[start : start + _BLOCK + 1]
        ratios = block[1:] / block[:-1]
        found.append(np.flatnonzero((ratios > limit) | (ratios < 1 / limit)) + start + 1)
    return np.concatenate(found)


def _move_around(prices: np.ndarray, first: np.ndarray, length: int) -> np.ndarray:
    steps = np.arange(_NEIGHBOURS)
    sides = np.stack([first[:, None] - 1 - steps, first[:, None] + length + steps])
    moves = np.abs(np.diff(np.log(prices[sides.clip(0, len(prices) - 1)])))
    # The upper quartile, so that a second bad tick nearby does not hide the first.
    return np.quantile(moves, 0.75, axis=2).max(axis=0, initial=0)
