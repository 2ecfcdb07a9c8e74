"""Trading against a simulated market: strategies, paired backtests and the impact study."""

from marketloom.execution.comparison import compare_strategies
from marketloom.execution.one_day import trade_day
from marketloom.execution.paired import check_days
from marketloom.execution.strategies.base import Strategy, StrategyError
from marketloom.execution.strategies.builtin import POV, TWAP, VWAP, AlmgrenChriss, Passive
from marketloom.execution.strategies.choices import Choices, traders_of
from marketloom.execution.study import PARTICIPATIONS, SIZES, study_impact
from marketloom.execution.trading.blotter import Fill, Order
from marketloom.execution.trading.desk import Book, Desk, Level, Trades
from marketloom.execution.window import Window

__all__ = [
    "PARTICIPATIONS",
    "POV",
    "SIZES",
    "TWAP",
    "VWAP",
    "AlmgrenChriss",
    "Book",
    "Choices",
    "Desk",
    "Fill",
    "Level",
    "Order",
    "Passive",
    "Strategy",
    "StrategyError",
    "Trades",
    "Window",
    "check_days",
    "compare_strategies",
    "study_impact",
    "trade_day",
    "traders_of",
]
