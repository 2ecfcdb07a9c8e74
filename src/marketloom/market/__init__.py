"""An order-level, discrete-event market: an exchange, a fundamental value and trading agents."""

from marketloom.market.agents.executor import Executor
from marketloom.market.day import Day, DeadMarketError
from marketloom.market.engine.world import SECOND
from marketloom.market.market import Market, restore
from marketloom.market.settings import PRESETS, MarketSettings

__all__ = [
    "PRESETS",
    "SECOND",
    "Day",
    "DeadMarketError",
    "Executor",
    "Market",
    "MarketSettings",
    "restore",
]
