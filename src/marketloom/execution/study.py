"""The impact study: TWAP purchases of several sizes and speeds, on the same days.

Measured markets follow peak = Y s (Q / V)^d, with daily volatility s and volume V, d near 0.5 and
Y near 1, and depend little on speed (Toth et al. 2011). The exponent is the least-squares slope of
log mean peak on log filled size, and its interval comes from resampling days. A size whose impact
cannot be told from zero has no usable logarithm, and is left out of the fit.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from marketloom.core.checks import check_number
from marketloom.core.errors import SettingError
from marketloom.execution.comparison import describe_setup
from marketloom.execution.costs.estimates import daily_figures, interval
from marketloom.execution.paired import run_paired
from marketloom.execution.strategies.builtin import TWAP
from marketloom.execution.strategies.history import History
from marketloom.execution.trading.trader import Trader, Trial
from marketloom.execution.window import Window
from marketloom.market import SECOND, Market

SIZES: Sequence[float] = (0.001, 0.003, 0.01, 0.03, 0.1)
PARTICIPATIONS: Sequence[float] = (0.02, 0.05, 0.1, 0.25)
MAX_POINTS = 20

_RESAMPLES = 1000
_FIGURES = ("peak_impact_bp", "later_impact_bp", "closing_impact_bp", "shortfall_bp", "fill_rate")


def study_impact(
    market: Market,
    window: Window,
    days: range,
    *,
    seed: int,
    sizes: Sequence[float | str] = SIZES,
    participations: Sequence[float | str] = PARTICIPATIONS,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Work each size in `window`, and the middle size at each participation that fits the day.

    Sizes are shares of a day's volume, and participations shares of all volume meanwhile.
    """
    shares = sorted({_share("a size", size, 1e-6, 1) for size in sizes})
    rates = sorted({_share("a participation", rate, 1e-4, 0.95) for rate in participations})
    if not 1 <= len(shares) <= MAX_POINTS or len(rates) > MAX_POINTS:
        raise SettingError(f"give 1 to {MAX_POINTS} sizes and at most {MAX_POINTS} participations")
    history = History(market)
    orders = [(max(round(share * history.daily_lots), 1), window) for share in shares]
    middle = orders[len(shares) // 2][0]
    windows = (_window_for(middle, rate, window, history) for rate in rates)
    orders += [(middle, own) for own in windows if own]
    trials = [
        Trial(own, [Trader("twap", lots, TWAP().executor(lots, own, history, 1.0), 10**6)])
        for lots, own in orders
    ]
    outcomes = run_paired(market, trials, days, seed, scheduler)

    # The same resampled days serve every order, since all share their control runs.
    weights = np.random.default_rng(0).multinomial(
        len(days), np.full(len(days), 1 / len(days)), _RESAMPLES
    ) / len(days)
    points, peaks = [], []
    for (lots, own), outcome in zip(orders, outcomes, strict=True):
        daily = daily_figures(outcome, lots, own)
        share = lots * daily["fill_rate"].mean() / history.daily_lots
        peak, law = daily["peak_impact_bp"], history.volatility_bp * np.sqrt(share)
        peaks.append(peak)
        points.append(
            {
                "quantity": market.settings.exchange.in_shares(np.array(lots)),
                "volume_share": share,
                "minutes": (own.end - own.start) / SECOND / 60,
                "participation": daily["participation"].mean(),
                **{name: interval(daily[name]) for name in _FIGURES},
                "square_root_bp": law,
                "square_root_ratio": interval(peak / (law or np.nan)),
                "left_later": _ratio(daily["later_impact_bp"], peak, weights),
                "left_at_close": _ratio(daily["closing_impact_bp"], peak, weights),
                "impact_path_bp": interval(outcome["impact"]),
            }
        )
    by_size, by_speed = slice(len(shares)), slice(len(shares), None)
    return describe_setup(market, window, days, seed) | {
        "daily_volume": history.daily_lots * market.settings.exchange.lot,
        "daily_volatility_bp": history.volatility_bp,
        "exponent": _slope(points[by_size], peaks[by_size], "volume_share", weights),
        "participation_exponent": _slope(
            points[by_speed], peaks[by_speed], "participation", weights
        ),
        "sizes": points[by_size],
        "participations": points[by_speed],
    }


def _share(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value[:-1]) / 100 if value.endswith("%") else float(value)
    return check_number(name, value, low, high)


def _window_for(lots: int, rate: float, like: Window, history: History) -> Window | None:
    """The window over which an order is usually this share of volume, if the day has room."""
    times = np.arange(like.start, like.close + 1, SECOND)
    volume = history.lots_by(times)
    seconds = max(int(np.searchsorted(volume, volume[0] + lots * (1 - rate) / rate)), 1)
    if seconds >= len(times):
        return None
    return Window.of_seconds(like.start / SECOND, times[seconds] / SECOND, like.close / SECOND)


def _slope(
    points: list[dict[str, Any]], peaks: list[np.ndarray], against: str, weights: np.ndarray
) -> dict[str, Any]:
    clear = [row for row, point in enumerate(points) if point["peak_impact_bp"]["low"] > 0]
    x = np.log([points[row][against] for row in clear])
    if len(set(x)) < 2:
        return _spread(np.nan, [np.nan]) | {"points": len(clear)}
    daily = np.array(peaks)[clear]
    slopes = np.polyfit(x, np.log((daily @ weights.T).clip(min=1e-9)), 1)[0]
    return _spread(np.polyfit(x, np.log(daily.mean(axis=1)), 1)[0], slopes) | {"points": len(clear)}


def _ratio(part: np.ndarray, peak: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    if not interval(peak)["low"] > 0:
        return _spread(np.nan, [np.nan])
    return _spread(part.mean() / peak.mean(), weights @ part / (weights @ peak).clip(min=1e-9))


def _spread(estimate: float, resampled: Any) -> dict[str, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return {"mean": estimate, "low": low, "high": high}
