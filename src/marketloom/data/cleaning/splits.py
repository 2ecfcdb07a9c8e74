"""A split is a lasting overnight jump by nearly a round ratio, with no sign of a real move."""

from dataclasses import replace

import numpy as np

from marketloom.data.cleaning.moves import jump_rows, usual_move
from marketloom.data.series import WHOLE_DAY, Series

_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 1000, 10000])
# How far a jump's logarithm may miss a ratio's. Real moves come near the small ones.
_TOLERANCES, _LOOSEST = {1.5: 0.03, 2: 0.08}, 0.15
_MOST_JUMPS = 100
_POWERS = {"open": -1, "close": -1, "mid": -1, "spread": -1, "volume": 1, "depth": 1}


def split_adjusted(series: Series) -> Series:
    """Earlier prices and volumes restated in the shares that trade after each split."""
    prices = series.prices
    if len(prices) < 4 or series.clock == "steps" or prices.min() <= 0:
        return series
    usual = usual_move(prices)
    factors = {}
    for row in jump_rows(prices, max(6 * usual, 0.3))[:_MOST_JUMPS]:
        move = prices[row - 1] / prices[row]
        if ratio := _split_ratio(series, row, move, usual):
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
    restated = {n: v * scale ** _POWERS[n] for n, v in series.columns.items() if n in _POWERS}
    return replace(series, columns=series.columns | restated)


def _split_ratio(series: Series, row: int, move: float, usual: float) -> float | None:
    size = max(move, 1 / move)
    nearest = _RATIOS[np.abs(np.log(_RATIOS / size)).argmin()]
    ratio = float(nearest if move > 1 else 1 / nearest)
    tolerance = _TOLERANCES.get(nearest, _LOOSEST)
    stamps = series.stamps
    if abs(np.log(size / nearest)) > tolerance or stamps[row] - stamps[row - 1] < WHOLE_DAY / 6:
        return None
    if "adjusted" in series.columns:
        before, after = series.columns["adjusted"][row - 1 : row + 1]
        return ratio if abs(before / after - 1) < abs(move - 1) / 2 else None
    volume = series.columns.get("volume")
    if volume is None or not volume[:row].any():
        # With only prices to go by: a volatility index may double overnight, in a few usual moves.
        return ratio if nearest >= 2 and np.log(size) > 10 * usual else None
    # A crash trades many times the usual value; a split does not.
    day = max(1, np.searchsorted(stamps, stamps[row] + WHOLE_DAY * 0.75) - row)
    before = np.nan_to_num(volume[max(0, row - 10 * day) : row]).mean()
    crash = np.nan_to_num(volume[row : row + day]).mean() > 3 * max(ratio, 1) * before
    return None if crash and nearest < 10 else ratio
