"""One day of a backtest in full, for looking at what a strategy did."""

from __future__ import annotations  # or the fields' types would import pandas

from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from marketloom.execution.strategies.choices import Choices, traders_of
from marketloom.execution.trading.blotter import own_trades
from marketloom.execution.trading.session import Session
from marketloom.execution.trading.trader import Trial
from marketloom.execution.window import Window
from marketloom.market import SECOND, Market
lazy from marketloom.market.tape import Tape


class TradedDay(NamedTuple):
    """The strategies' `fills`, timed in seconds since the open, and everyone's closing account."""

    fills: pd.DataFrame
    accounts: pd.DataFrame
    tape: Tape


def trade_day(
    market: Market,
    strategy: Choices,
    quantity: float | str | None = None,
    *,
    start: str | None = None,
    end: str | None = None,
    interval: float | None = None,
    latency_ms: float = 1.0,
    day: int = 0,
    seed: int = 0,
) -> TradedDay:
    """The day that `backtest` runs with the same arguments. Several strategies trade together."""
    window = Window.between(market.settings, start, end, interval)
    traders = traders_of(strategy, market, window, quantity, latency_ms)
    session = Session(market, Trial(window, traders))
    session.run(day, seed)
    engine, exchange, tables = session.day, market.settings.exchange, []
    for trader, account in zip(traders, session.accounts, strict=True):
        fills = own_trades(engine, engine.trades, account)
        passive = engine.orders["owner"][fills["maker"]] == account
        orders = engine.orders[np.where(passive, fills["maker"], fills["taker"])]
        compiled = account in engine.visitors
        latency = engine.world.agents["latency"][account] if compiled else trader.latency
        size, price = exchange.in_shares(fills["size"]), exchange.in_currency(fills["price"])
        table = {
            "strategy": trader.name,
            "account": account,
            "side": orders["side"].astype(int),
            "size": size,
            "price": price,
            "fee": exchange.fee_rate(passive) * size * price,
            "passive": passive,
            "sent": (orders["arrived"] - latency) / SECOND,
            "arrived": orders["arrived"] / SECOND,
            "filled": fills["time"] / SECOND,
            "notified": (fills["time"] + latency) / SECOND,
        }
        tables.append(pd.DataFrame(table))
    books = engine.world.book.accounts
    accounts = {
        "type": engine.traders(),
        "position": exchange.in_shares(books["position"]),
        "cash": exchange.in_currency(books["cash"] * exchange.lot),
        "fees": engine.fees(),
    }
    return TradedDay(pd.concat(tables, ignore_index=True), pd.DataFrame(accounts), Tape(engine))
