"""What is matched: the stylised facts that reports show, and a few finer ones.

Closes alone hardly show the spread, since their bounce mixes with every other short reversal. The
step from one bar's last trade to the next bar's first is nearly all bounce, so it does.
"""

from typing import NamedTuple, Self

import numpy as np

from marketloom.calibration.target import target_of
from marketloom.core.days import TradingDays, prices, returns, volumes
from marketloom.core.paths import Paths
from marketloom.market.conditions.activity import after_round_times
from marketloom.market.estimates import trade_steps
from marketloom.realism import DAY_FACTS, day_facts, fact_matrix
from marketloom.realism.statistics import series

# The span of the slow variance ratio, as a share of the day.
_SLOW_SPAN = 1 / 9
# Added to shares before their logarithm.
_NEARLY_NONE = 0.02


class Facts(NamedTuple):
    """The `names` of the facts that some days have, and their (day, fact) `values`."""

    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, days: TradingDays) -> Self:
        target = target_of(days)
        shown, finer = day_facts(target), _finer_facts(target)
        if days.opens is not None:
            steps = series.ratio(trade_steps(days), np.abs(returns(days.paths)).mean(axis=1))
            finer["trade_step"] = np.log(steps + _NEARLY_NONE)
        return cls(
            [*shown, *finer], np.column_stack([fact_matrix(shown, DAY_FACTS), *finer.values()])
        )

    def covariance(self, names: list[str]) -> np.ndarray:
        return np.cov(self.values[:, [self.names.index(name) for name in names]].T)


def _finer_facts(days: Paths) -> dict[str, np.ndarray]:
    level, moves = np.log(prices(days)), returns(days)
    lag = max(int(_SLOW_SPAN * moves.shape[1]), 1)
    slow = level[:, lag:] - level[:, :-lag]
    ratio = series.ratio((slow**2).mean(axis=1), lag * (moves**2).mean(axis=1))
    size = series.standardised(np.sqrt(np.abs(moves)))
    round_times = series.standardised(
        after_round_times((days.times[1:] + days.times[:-1]) / 2)[None]
    )
    facts = {
        "slow_variance_ratio": np.sqrt(ratio),
        "round_time_moves": (size * round_times).mean(axis=1),
    }
    if "volume" in days.channels:
        volume = volumes(days)
        logs = np.log(series.ratio(volume, volume.mean(axis=1, keepdims=True)) + _NEARLY_NONE)
        busy = series.standardised(logs)
        facts |= {
            "round_time_volume": (busy * round_times).mean(axis=1),
            "log_volume_skew": series.mean_product(busy * busy, busy),
            "log_volume_roughness": np.diff(logs, axis=1).std(axis=1),
            "log_volume_with_moves": series.mean_product(busy, size),
        }
    return facts
