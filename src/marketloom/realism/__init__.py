"""How real simulated data is, beside how far real data differs from itself."""

from marketloom.realism.day_facts import DAY_FACTS, day_facts, on_ticks
from marketloom.realism.days import compare_days
from marketloom.realism.fact import Fact, fact_matrix
from marketloom.realism.fields import compare_fields
from marketloom.realism.forecasts import compare_forecasts, continuations, pooled_draws
from marketloom.realism.order_flow import lobster_tables
from marketloom.realism.orders import compare_orders
from marketloom.realism.paths import compare_paths
from marketloom.realism.symbols import on_one_scale

__all__ = [
    "DAY_FACTS",
    "Fact",
    "compare_days",
    "compare_fields",
    "compare_forecasts",
    "compare_orders",
    "compare_paths",
    "continuations",
    "day_facts",
    "fact_matrix",
    "lobster_tables",
    "on_one_scale",
    "on_ticks",
    "pooled_draws",
]
