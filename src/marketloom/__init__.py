"""Learn a market from data, produce more of it, see how real it is, and trade against it."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# The public surface. Each name is imported on first use, so that the command line starts fast.
_HOMES = {
    "MarketloomError": "core.errors",
    "Model": "core.model",
    "Paths": "core.paths",
    "Market": "market",
    "Reading": "data",
    "Strategy": "execution",
    "backtest": "jobs.backtest",
    "calibrate": "jobs.calibrate",
    "demo": "jobs.demo",
    "evaluate": "jobs.evaluate",
    "fit": "jobs.fit",
    "impact": "jobs.impact",
    "inspect": "jobs.inspect",
    "load": "jobs.load",
    "simulate": "jobs.simulate",
    "tape": "jobs.tape",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'marketloom' has no attribute {name!r}")
    return getattr(import_module(f"marketloom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
