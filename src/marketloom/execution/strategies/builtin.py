"""The built-in strategies. Each is a plan for the market's compiled `Executor`."""

from typing import Any

import numpy as np
from pydantic import Field

from marketloom.core.settings import Settings
from marketloom.execution.strategies.history import History
from marketloom.execution.window import Window
from marketloom.market import SECOND, Executor

_KNOTS = np.linspace(0, 1, 257)


class BuiltIn(Settings):
    def executor(self, lots: int, window: Window, history: History, latency_ms: float) -> Executor:
        interval, seconds = window.interval, (window.end - window.start) / SECOND
        if lots and not window.given:
            # Slices far larger than the market's own orders would only sweep the book.
            interval = min(interval, max(int(seconds * history.order_lots / abs(lots)), 1) * SECOND)
        return Executor(
            quantity=lots,
            start=window.start,
            end=window.end,
            interval=interval,
            latency_ms=latency_ms,
            **self._plan(abs(lots), window, history),
        )

    def _plan(self, lots: int, window: Window, history: History) -> dict[str, Any]:
        return {}


class TWAP(BuiltIn):
    """Market orders at an even pace."""


class VWAP(BuiltIn):
    """Market orders at the pace of the market's usual volume."""

    def _plan(self, lots: int, window: Window, history: History) -> dict[str, Any]:
        volume = history.lots_by(window.start + _KNOTS * (window.end - window.start))
        return {"schedule": tuple((volume - volume[0]) / np.ptp(volume))} if np.ptp(volume) else {}


class POV(BuiltIn):
    """Market orders for a share of the volume that has traded. On a quiet day it ends short."""

    rate: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Its share of all volume; by default enough to finish on two thirds of usual.",
    )

    def _plan(self, lots: int, window: Window, history: History) -> dict[str, Any]:
        return {"participation": self.rate or lots / (lots + 1 + history.lots_in(window) / 1.5)}


class AlmgrenChriss(BuiltIn):
    """Market orders that leave sinh(k (T - t)) / sinh(k T) to do (Almgren and Chriss 2000).

    With risk aversion l, variance s^2 and linear temporary impact e, k = sqrt(l s^2 / e).
    """

    urgency: float = Field(2.0, ge=0, le=100, description="k T. Zero is TWAP.")

    def _plan(self, lots: int, window: Window, history: History) -> dict[str, Any]:
        urgency = max(self.urgency, 1e-9)
        return {"schedule": tuple(1 - np.sinh(urgency * (1 - _KNOTS)) / np.sinh(urgency))}


class Passive(BuiltIn):
    """Joins the queue at its own side's best price, and crosses when it falls behind TWAP."""

    slack: float = Field(0.1, ge=0, le=1, description="How far behind, as a share of the order.")

    def _plan(self, lots: int, window: Window, history: History) -> dict[str, Any]:
        return {"slack": self.slack}


BUILT_IN: dict[str, type[BuiltIn]] = {
    "twap": TWAP,
    "vwap": VWAP,
    "pov": POV,
    "almgren-chriss": AlmgrenChriss,
    "passive": Passive,
}
