"""Volumes that are running totals, missing, or zero throughout."""

from dataclasses import replace

import numpy as np

from marketloom.core.days import SUMMED
from marketloom.data.arrays import carried_forward
from marketloom.data.series import WHOLE_DAY, Series

_JUDGED_ROWS = 32_768


def with_own_volumes(series: Series) -> Series:
    """Each row's own volume, where the file gives the day's running total."""
    volume = series.columns.get("volume")
    if volume is None or not series.intraday:
        return series
    steps = np.diff(volume[:_JUDGED_ROWS])
    days = np.ptp(series.stamps[:_JUDGED_ROWS]) // WHOLE_DAY + 1
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    # A total falls once a session. Any other volume falls about as often as it rises.
    if falls > 2 * days or rises < 5 * falls + 30:
        return series
    total = carried_forward(np.where(volume > 0, volume, np.nan))
    own = np.diff(total, prepend=np.nan)
    own = np.nan_to_num(np.where(own >= 0, own, total))
    return replace(series, columns=series.columns | {"volume": own}).noted(
        "volume is a running total, so each row takes its increase (--raw)"
    )


def with_known_volumes(series: Series) -> Series:
    """Missing volumes and counts of trades as 0, and none at all where they are always 0."""
    columns = dict(series.columns)
    for name in [name for name in SUMMED if name in columns]:
        values = columns[name]
        if not values.min() >= 0:
            unknown = ~(values >= 0)
            columns[name] = np.where(unknown, 0, values)
            series = series.noted(
                f"{name} is missing or negative in {unknown.sum():,} rows; set to 0"
            )
        if not (series.simulated or columns[name].any()):
            del columns[name]
            series = series.noted(f"{name} is zero throughout, so it is taken as unknown")
    return replace(series, columns=columns)
