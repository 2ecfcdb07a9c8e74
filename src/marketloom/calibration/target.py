"""What a model is asked to imitate."""

from marketloom.core.days import TradingDays
from marketloom.core.paths import Paths
from marketloom.realism import on_one_scale, on_ticks


def target_of(real: TradingDays | Paths) -> Paths:
    """Real days as one book could print them: on whole ticks, and with symbols on one scale."""
    if isinstance(real, Paths):
        return real
    return on_one_scale({"real": on_ticks(real.paths, real.tick)})["real"]
