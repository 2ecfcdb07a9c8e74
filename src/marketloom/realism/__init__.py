"""How real simulated data is, beside how far real data differs from itself.

`days`, `paths`, `fields` and `orders` each have a `compare`, built on `statistics`. Days and paths
give one value of each `fact`; `assessment` tests those, and `verdict` puts the result in words.
"""

from marketloom.realism.days.compare import compare_days
from marketloom.realism.days.facts import DAY_FACTS, day_facts, on_ticks
from marketloom.realism.days.symbols import on_one_scale
from marketloom.realism.fact import Fact, fact_matrix
from marketloom.realism.fields.compare import compare_fields
from marketloom.realism.orders.compare import compare_orders
from marketloom.realism.orders.flow import Tape, lobster_tables
from marketloom.realism.paths.compare import compare_paths
from marketloom.realism.paths.forecasts import compare_forecasts, continuations, pooled_draws

__all__ = [
    "DAY_FACTS",
    "Fact",
    "Tape",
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
