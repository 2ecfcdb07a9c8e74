"""Gymnasium environments. `marketloom.gym` registers them."""

from marketloom.execution.environments.execution import ExecutionEnv
from marketloom.execution.environments.market_making import MarketMakingEnv

__all__ = ["ExecutionEnv", "MarketMakingEnv"]
