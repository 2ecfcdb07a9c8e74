"""Importing this registers `marketloom/Execution-v0` and `marketloom/MarketMaking-v0`."""

from collections.abc import Mapping
from typing import Any

try:
    import gymnasium
except ImportError:
    raise ImportError("the environments need Gymnasium: pip install 'marketloom[gym]'") from None

from marketloom.execution.environments import ExecutionEnv, MarketMakingEnv
from marketloom.jobs.load import load_market

__all__ = ["ExecutionEnv", "MarketMakingEnv", "execution", "market_making"]


def execution(
    market: Any = "equity", changes: Mapping[str, Any] | None = None, **settings: Any
) -> ExecutionEnv:
    """An `ExecutionEnv` on a preset, a market's TOML file, a model folder or a `Market`."""
    return ExecutionEnv(load_market(market, changes), **settings)


def market_making(
    market: Any = "equity", changes: Mapping[str, Any] | None = None, **settings: Any
) -> MarketMakingEnv:
    """A `MarketMakingEnv` on the same choice of markets."""
    return MarketMakingEnv(load_market(market, changes), **settings)


gymnasium.register("marketloom/Execution-v0", "marketloom.gym:execution")
gymnasium.register("marketloom/MarketMaking-v0", "marketloom.gym:market_making")
