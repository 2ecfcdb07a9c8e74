"""Who trades, and with whom."""

from collections.abc import Sequence
from typing import NamedTuple

from marketloom.execution.strategies.base import Strategy
from marketloom.execution.window import Window
from marketloom.market import Executor


class Trader(NamedTuple):
    """A strategy with its order in signed lots, and its latency in nanoseconds."""

    name: str
    lots: int
    strategy: Executor | Strategy
    latency: int


class Trial(NamedTuple):
    """Traders who share a market."""

    window: Window
    traders: Sequence[Trader]
