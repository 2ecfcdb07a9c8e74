"""The `[orders]` table: the sizes of the orders that traders send."""

from functools import cache
from statistics import NormalDist
from typing import Literal

import numpy as np
from pydantic import Field

from marketloom.core.settings import Settings

_QUANTILES = 8192
_ABIDES_ROUND_LOTS = (0.7, 0.06, 0.004, 0.0329, 0.001, 0.0006, 0.0004, 0.0005, 0.0003, 0.0003)


class OrderSettings(Settings):
    size: float = Field(100.0, gt=0, le=1e12, description="The mean size of an order, in shares.")
    shape: Literal["lognormal", "abides"] = Field(
        "lognormal", description="The law of sizes; `abides` is its mixture, scaled to `size`."
    )
    dispersion: float = Field(
        0.5, ge=0, le=3, description="The standard deviation of a lognormal order's log size."
    )
    round_lot: float = Field(100.0, gt=0, description="A round lot, in shares.")
    round_lot_share: float = Field(
        0.0, ge=0, le=1, description="The share of orders above a round lot that are rounded."
    )

    def quantiles(self, lot: float) -> np.ndarray:
        """Equally likely sizes, in lots, so that a draw is one look-up."""
        if self.shape == "abides":
            counts = np.rint(np.array(_ABIDES_ROUND_LOTS) * _QUANTILES).astype(int)
            odd_lots = np.exp(2.9 + 1.2 * _normal_quantiles(_QUANTILES - counts.sum()))
            sizes = np.r_[odd_lots, np.repeat(100.0 * np.arange(1, 11), counts)]
        else:
            sizes = np.exp(self.dispersion * _normal_quantiles(_QUANTILES))
        sizes *= self.size / sizes.mean()
        # An evenly spread sequence picks which orders are rounded, and which way, without bias.
        rank = np.arange(_QUANTILES)
        rounded = (rank * 2**0.5 % 1 < self.round_lot_share) & (sizes > self.round_lot)
        round_lots = np.floor(sizes / self.round_lot + rank * 3**0.5 % 1)
        sizes = np.where(rounded, round_lots * self.round_lot, sizes)
        return np.maximum(np.rint(sizes / lot), 1).astype(np.int64)


@cache
def _normal_quantiles(count: int) -> np.ndarray:
    return np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
