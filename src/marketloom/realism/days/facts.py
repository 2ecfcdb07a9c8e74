"""The stylised facts of each trading day. Lags count bars, whatever their length."""

from dataclasses import replace

import numpy as np

from marketloom.core.days import prices, volumes
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism.fact import Fact, in_pieces
from marketloom.realism.statistics import series

BP = 1e4
_TICK_ROUNDING, _FEWEST_ON_TICKS = 0.005, 0.15
_CORRELATION = "correlation"

# fmt: off
DAY_FACTS = {
    "volatility": Fact("Volatility", "bp a bar",
        "Prices move too little", "Prices move too much", skewed=True),
    "variance_ratio": Fact("Variance over 10 bars", "x a random walk's",
        "Moves are undone too soon", "Moves carry on too long", skewed=True),
    "range": Fact("The day's range", "x its volatility",
        "Prices stay in too narrow a range", "Prices wander too far", skewed=True),
    "kurtosis": Fact("Kurtosis of returns", "3 if normal",
        "Tails are too thin", "Tails are too heavy", skewed=True),
    "slow_kurtosis": Fact("Kurtosis over 10 bars", "3 if normal",
        "Large multi-bar moves are too rare", "Large multi-bar moves are too common", skewed=True),
    "typical_move": Fact("Mean absolute return", "x volatility",
        "Too much of the movement comes in a few bars", "Moves are too alike in size"),
    "skew": Fact("Skew of returns", "0 if symmetric",
        "Large moves are too often falls", "Large moves are too often rises"),
    "unchanged": Fact("Bars with no price change", "share",
        "The price rests too rarely", "The price rests too often"),
    "autocorrelation": Fact("Return autocorrelation, lag 1", _CORRELATION,
        "Prices bounce back too much", "Returns follow the last bar too much"),
    "slow_autocorrelation": Fact("Return autocorrelation, lags 2-5", _CORRELATION,
        "Returns reverse too much within a few bars", "Returns trend too much over a few bars"),
    "clustering": Fact("Volatility clustering, lags 1-3", _CORRELATION,
        "Large moves do not cluster enough", "Large moves cluster too much"),
    "slow_clustering": Fact("Volatility clustering, lags 11-20", _CORRELATION,
        "Volatile spells end too soon", "Volatile spells last too long"),
    "leverage": Fact("Leverage effect, lags 1-5", _CORRELATION,
        "Falls raise volatility too much", "Falls do not raise volatility enough"),
    "volatility_swings": Fact("Swings of volatility in the day", "s.d. / mean",
        "Volatility is too steady through the day", "Volatility swings too much in the day"),
    "volatility_tilt": Fact("Volatility, first less last third", "x the day's mean",
        "Early trading is too calm", "Early trading is too volatile"),
    "volatility_smile": Fact("Volatility, ends less middle", "x the day's mean",
        "Midday is too volatile", "Midday is too calm"),
    "volume": Fact("Volume", "a bar",
        "Too little is traded", "Too much is traded", skewed=True),
    "volume_variation": Fact("Variation of volume", "s.d. / mean",
        "Volume is too even", "Volume is too uneven", skewed=True),
    "volume_burst": Fact("Busiest bar", "x mean volume",
        "Bursts of volume are too small", "Bursts of volume are too large", skewed=True),
    "volume_lull": Fact("Volume of a quiet bar (tenth percentile)", "x mean volume",
        "Lulls in trading are too deep", "Lulls in trading are too shallow"),
    "idle": Fact("Bars with no trade", "share",
        "Trading pauses too rarely", "Trading pauses too often"),
    "volume_memory": Fact("Volume autocorrelation, lag 1", _CORRELATION,
        "Busy bars do not follow each other enough", "Busy bars follow each other too much"),
    "slow_volume_memory": Fact("Volume autocorrelation, lags 11-20", _CORRELATION,
        "Busy spells end too soon", "Busy spells last too long"),
    "volume_volatility": Fact("Volume with size of move", _CORRELATION,
        "Volume and volatility do not rise together enough",
        "Volume and volatility are too closely tied"),
    "volume_tilt": Fact("Volume, first less last third", "x the day's mean",
        "Too little of the volume comes early", "Too much of the volume comes early"),
    "volume_smile": Fact("Volume, ends less middle", "x the day's mean",
        "Midday is too busy", "Midday is too quiet"),
    "trades": Fact("Trades", "a bar",
        "There are too few trades", "There are too many trades", skewed=True),
    "spread": Fact("Spread", "bp",
        "The spread is too tight", "The spread is too wide", skewed=True),
    "spread_variation": Fact("Variation of the spread", "s.d. / mean",
        "The spread is too steady", "The spread varies too much"),
    "depth": Fact("Depth at the touch", "shares",
        "The book is too thin", "The book is too deep", skewed=True),
    "depth_variation": Fact("Variation of depth", "s.d. / mean",
        "Depth is too steady", "Depth varies too much"),
}
# fmt: on


def day_facts(days: Paths) -> dict[str, np.ndarray]:
    """One value a day for each of `DAY_FACTS` that the channels allow; finite if the days are."""
    count, points = days.values.shape[:2]
    if not count or points < 3:
        raise DataError(f"facts need a day of 3 bars or more, not {count} days of {points}")
    return in_pieces(_facts, days)


def on_ticks(days: Paths, tick: float) -> Paths:
    """`days` with trade prices on whole ticks: real ones print between ticks, a book's cannot.

    A day with few prices on these ticks has another tick size, and is left as it is.
    """
    if "close" not in days.channels:
        return days
    days = replace(days, values=days.values.copy())
    ticks = days.channel("close") / tick
    whole = np.rint(ticks).clip(min=1)
    fits = (np.abs(ticks - whole) < _TICK_ROUNDING).mean(axis=1) > _FEWEST_ON_TICKS
    days.channel("close")[fits] = whole[fits] * tick
    return days


def slow_lag(bars: int) -> int:
    """Ten bars, or fewer where the day is too short for that."""
    return min(10, max(2, bars // 3))


def _facts(days: Paths) -> dict[str, np.ndarray]:
    level = np.log(prices(days))
    moves = np.diff(level, axis=1)
    lag = slow_lag(moves.shape[1])
    slow_moves = level[:, lag:] - level[:, :-lag]
    sizes = np.abs(moves)
    variance = series.mean_product(moves, moves)
    volatility = np.sqrt(variance)
    signed, unsigned = series.standardised(moves), series.standardised(sizes)
    facts = {
        "volatility": BP * volatility,
        "variance_ratio": series.ratio(series.mean_product(slow_moves, slow_moves), lag * variance),
        "range": series.ratio(np.ptp(level, axis=1), volatility * moves.shape[1] ** 0.5),
        "kurtosis": series.kurtosis(moves),
        "slow_kurtosis": series.kurtosis(slow_moves),
        "typical_move": series.ratio(sizes.mean(axis=1), volatility),
        "skew": series.mean_product(signed * signed, signed),
        "unchanged": (moves == 0).mean(axis=1),
        "autocorrelation": series.lagged(signed, signed, 1),
        "slow_autocorrelation": series.over_lags(signed, signed, 2, 5),
        "clustering": series.over_lags(unsigned, unsigned, 1, 3),
        "slow_clustering": series.over_lags(unsigned, unsigned, 11, 20),
        "leverage": series.over_lags(signed, unsigned, 1, 5),
        "volatility_swings": series.variation(series.stretch_means(sizes, 12)),
        **_day_shape("volatility", sizes),
    }
    if "volume" in days.channels:
        facts |= _volume_facts(np.ascontiguousarray(volumes(days)), unsigned)
    if "trades" in days.channels:
        facts["trades"] = days.channel("trades")[:, 1:].mean(axis=1)
    for name, rows in book_channels(days).items():
        facts |= {name: rows.mean(axis=1), f"{name}_variation": series.variation(rows)}
    return facts


def book_channels(days: Paths) -> dict[str, np.ndarray]:
    """Spread in basis points and depth, where known. A one-sided bar counts as the day's mean."""
    found: dict[str, np.ndarray] = {}
    for name in ("spread", "depth"):
        if name in days.channels:
            rows = days.channel(name) * (BP / prices(days) if name == "spread" else 1)
            found[name] = series.filled(rows, axis=1, otherwise=0)
    return found


def _volume_facts(volume: np.ndarray, unsigned: np.ndarray) -> dict[str, np.ndarray]:
    mean, tenth = volume.mean(axis=1), volume.shape[1] // 10
    # The square root keeps one block trade from deciding a day's correlations.
    busy = series.standardised(np.sqrt(volume))
    return {
        "volume": mean,
        "volume_variation": series.variation(volume),
        "volume_burst": series.ratio(volume.max(axis=1), mean),
        "volume_lull": series.ratio(np.partition(volume, tenth, axis=1)[:, tenth], mean),
        "idle": (volume == 0).mean(axis=1),
        "volume_memory": series.lagged(busy, busy, 1),
        "slow_volume_memory": series.over_lags(busy, busy, 11, 20),
        "volume_volatility": series.mean_product(busy, unsigned),
        **_day_shape("volume", volume),
    }


def _day_shape(name: str, rows: np.ndarray) -> dict[str, np.ndarray]:
    early, middle, late = series.stretch_means(rows, 3).T
    mean = (early + middle + late) / 3
    return {
        f"{name}_tilt": series.ratio(early - late, mean),
        f"{name}_smile": series.ratio((early + late) / 2 - middle, mean),
    }
