"""From bids and asks to mids."""

from dataclasses import replace

import numpy as np

from marketloom.data.arrays import carried_forward
from marketloom.data.series import Series


def with_mids(series: Series) -> Series:
    """Any bids and asks as `mid`, `spread` and `depth`. A blank side has not changed."""
    if "bid" not in series.columns:
        return series
    columns = dict(series.columns)
    bid, ask = columns.pop("bid"), columns.pop("ask")
    blank = np.isnan(bid) & np.isnan(ask) if "close" not in columns else np.zeros(len(bid), bool)
    bid, ask = (carried_forward(np.where(side > 0, side, np.nan)) for side in (bid, ask))
    columns |= {"mid": np.where(blank, np.nan, (bid + ask) / 2), "spread": ask - bid}
    sizes = [columns.pop(side) for side in ("bid_size", "ask_size") if side in columns]
    if len(sizes) == 2:
        columns["depth"] = (sizes[0] + sizes[1]) / 2
    if "close" not in columns:
        return replace(series, columns=columns).without(bid > ask, "the bid is above the ask")
    columns["mid"][bid > ask] = columns["spread"][bid > ask] = np.nan
    return replace(series, columns=columns)
