"""Settings that can be read straight off real days, as the start of a calibration."""

import math
from typing import Any

import numpy as np

from marketloom.core.days import TradingDays, prices, returns, volumes
from marketloom.core.hours import format_clock
from marketloom.market.curves import intraday_curves
from marketloom.market.exchange.settings import MAX_PRICE_IN_TICKS
from marketloom.market.settings import MarketSettings

Ranges = dict[str, tuple[float, float]]

# Busier markets get fewer, larger orders than they really have, to keep a day cheap.
MAX_ORDERS_PER_MINUTE = 200.0
_TRADES_PER_ORDER = 2.4
# The step between two trades is about 0.4 of the spread that dealers want, and part of a tick.
_STEP_PER_SPREAD, _LEAST_STEP_TICKS = 0.4, 0.3
_SMALL_TICK_MOVE = 3.0  # ticks in a minute
_THIN = 0.02  # the share of bars with no trade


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
    """Direct estimates, and the ranges that a search takes around the market that they make."""
    changes, ranges = listing(settings, days), {}
    bars_per_day = days.hours.seconds / days.bar_seconds
    volatility = 1e4 * math.sqrt(bars_per_day) * float(returns(days.paths).std(axis=1).mean())
    changes["fundamental.volatility_bp"] = volatility = min(volatility, 1500.0)
    for name in ("noise.count", "value.count"):
        if count := settings.get(name):
            ranges[name] = (max(1, count // 5), count * 5)
    if settings.institution.count:
        changes |= _trading_habits(settings, days, volatility)
    if "volume" in days.session.channels:
        trading = settings.changed(changes)
        orders = sum(
            share * table.count * table.wakes_per_day(days.hours.seconds)
            for table, share in (
                (trading.noise, 1),
                (trading.value, 0.3),
                (trading.institution, 1.4),
            )
        )
        size = float(volumes(days.paths).mean()) * bars_per_day / max(orders, 1)
        changes |= {"orders.size": size, "exchange.lot": _lot_for(size)}
        if settings.institution.count:
            changes["dealer.size"] = _dealer_size(settings.changed(changes), days)
        ranges["orders.size"] = (size / 5, size * 5)
    return changes, ranges | {"fundamental.volatility_bp": (volatility / 3, volatility * 3)}


def trade_steps(days: TradingDays) -> np.ndarray:
    """Each day's mean step from a bar's last trade to the next bar's first, as a share of price."""
    closes = np.rint(prices(days.paths) / days.tick)
    opens = np.rint(np.asarray(days.opens)[:, days.in_window] / days.tick)
    # A bad tick must not decide the mean.
    most = 1 + 4 * np.abs(np.diff(closes)).mean(axis=1, keepdims=True)
    steps = np.minimum(np.abs(opens[:, 1:] - closes[:, :-1]), most) / closes[:, :-1].clip(min=1)
    return np.nansum(steps, axis=1) / np.isfinite(steps).sum(axis=1).clip(min=1)


def _trading_habits(
    settings: MarketSettings, days: TradingDays, volatility: float
) -> dict[str, Any]:
    """The day's shape, the rate of orders and the spread, where the data shows them."""
    scale = volatility / settings.fundamental.volatility_bp
    scale *= math.sqrt(settings.exchange.hours.seconds / days.hours.seconds)
    curves = intraday_curves(days.session)
    idle = (volumes(days.paths) == 0).mean() if "volume" in days.session.channels else 0.0
    rate = min(max(_orders_per_minute(settings, days, idle), 0.5), MAX_ORDERS_PER_MINUTE)
    # Where orders are few, one of them, or one run of them, must not throw the price about.
    usual_orders = settings.institution.orders_per_minute * settings.exchange.hours.seconds
    scarcity = max(1.0, usual_orders / (rate * days.hours.seconds))
    return {name: curve.round(3).tolist() for name, curve in curves.items()} | {
        "fundamental.shock_bp": settings.fundamental.shock_bp * scale,
        "fundamental.shock_spread_bp": settings.fundamental.shock_spread_bp * scale,
        "dealer.spread_bp": _spread_bp(days, usual=settings.dealer.spread_bp * scale),
        "dealer.crossing": 0.0 if idle > _THIN else settings.dealer.crossing,
        "dealer.inventory": settings.dealer.inventory * scarcity,
        "institution.orders_per_minute": rate,
        "institution.longest": math.ceil(settings.institution.longest / scarcity),
    }


def _orders_per_minute(settings: MarketSettings, days: TradingDays, idle: float) -> float:
    """From counts of trades, or else from the share of `idle` bars, or else from the tick."""
    paths, minutes = days.paths, days.bar_seconds / 60
    if "trades" in paths.channels:
        return paths.channel("trades").mean() / minutes / _TRADES_PER_ORDER
    if idle > _THIN:
        return -2 * math.log(idle) / minutes
    # Where the tick is large most orders wait in a queue, so a steady flow of trades takes more.
    minute_move = np.diff(prices(paths)).std() / days.tick / math.sqrt(minutes)
    return settings.institution.orders_per_minute * max(1, _SMALL_TICK_MOVE / max(minute_move, 1))


def _spread_bp(days: TradingDays, usual: float) -> float:
    """From quotes, or else from the steps between trades."""
    paths = days.paths
    if "spread" in paths.channels:
        return 1e4 * np.nanmean(paths.channel("spread") / prices(paths))
    if days.opens is None:
        return usual
    least = _LEAST_STEP_TICKS * days.tick / prices(paths).mean()
    return min(1e4 * max(trade_steps(days).mean() - least, least) / _STEP_PER_SPREAD, 1000)


def _dealer_size(settings: MarketSettings, days: TradingDays) -> float:
    """From the depth where it is known. Otherwise queues are longer where the tick is large."""
    if "depth" in days.session.channels:
        size = float(np.nanmean(days.paths.channel("depth"))) / settings.orders.size / 1.5
    else:
        scales, dealer = settings.scales, settings.dealer
        shares_per_tick = dealer.inventory * scales.daily_flow / max(scales.minute_move, 0.1)
        size = max(1.0, shares_per_tick / scales.order_size / max(dealer.count, 1) / 3)
    return min(max(size, 0.02), 200)


def _lot_for(order_size: float) -> float:
    """One share, unless orders are too small or too large to count in shares."""
    return 1.0 if 10 <= order_size <= 1e6 else 10.0 ** (math.floor(math.log10(order_size)) - 2)
