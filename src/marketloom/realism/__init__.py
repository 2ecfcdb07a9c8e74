"""How real simulated data is, beside how far real data differs from itself."""

from marketloom.realism.day_facts import DAY_FACTS, day_facts, on_ticks
from marketloom.realism.fact import Fact, fact_matrix

__all__ = ["DAY_FACTS", "Fact", "day_facts", "fact_matrix", "on_ticks"]
