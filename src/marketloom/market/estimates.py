"""Settings that can be read straight off real days, as the start of a calibration."""

import math
from typing import Any

import numpy as np

from marketloom.core.days import TradingDays, prices, returns, volumes
from marketloom.core.hours import format_clock
from marketloom.market.exchange.settings import MAX_PRICE_IN_TICKS
from marketloom.market.settings import MarketSettings

Ranges = dict[str, tuple[float, float]]


def listing(settings: MarketSettings, days: TradingDays) -> dict[str, Any]:
    """The exchange of these days."""
    price, tick = float(np.median(prices(days.session)[:, 0])), days.tick
    while price / tick > MAX_PRICE_IN_TICKS / 2:
        tick *= 10
    return {
        "exchange.symbol": days.symbol,
        "exchange.price": float(f"{max(round(price / tick), 2) * tick:.12g}"),
        "exchange.tick": tick,
        "exchange.open": format_clock(days.hours.open),
        "exchange.close": format_clock(days.hours.close),
        "exchange.breaks": [[format_clock(edge) for edge in pause] for pause in days.hours.breaks],
        "exchange.bar_seconds": round(days.bar_seconds),
    }


def starting_point(settings: MarketSettings, days: TradingDays) -> tuple[dict[str, Any], Ranges]:
    """Estimates of volatility and order size, and ranges for them and for the agent counts."""
    changes = listing(settings, days)
    bars_per_day = days.hours.seconds / days.bar_seconds
    volatility = 1e4 * math.sqrt(bars_per_day) * float(returns(days.paths).std(axis=1).mean())
    changes["fundamental.volatility_bp"] = volatility = min(volatility, 1500.0)
    ranges: Ranges = {}
    for name in ("noise.count", "value.count"):
        if count := settings.get(name):
            ranges[name] = (max(1, count // 5), count * 5)
    if "volume" in days.session.channels:
        value = settings.value
        orders = settings.noise.count + 0.3 * value.count * value.wakes_per_day(days.hours.seconds)
        size = float(volumes(days.paths).mean()) * bars_per_day / max(orders, 1)
        changes |= {"orders.size": size, "exchange.lot": _lot_for(size)}
        ranges["orders.size"] = (size / 5, size * 5)
    return changes, ranges | {"fundamental.volatility_bp": (volatility / 3, volatility * 3)}


def _lot_for(order_size: float) -> float:
    """One share, unless orders are too small or too large to count in shares."""
    return 1.0 if 10 <= order_size <= 1e6 else 10.0 ** (math.floor(math.log10(order_size)) - 2)
