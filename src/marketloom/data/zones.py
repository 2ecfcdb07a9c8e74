"""Move stamps between UTC and a zone's clock."""

from dataclasses import replace

import numpy as np

from marketloom.data.series import SECOND, Series


def in_zone(stamps: np.ndarray, zone: str) -> np.ndarray:
    """UTC stamps as a clock in `zone` shows them."""
    if zone == "UTC":
        return stamps
    import pandas as pd

    local = pd.DatetimeIndex(stamps.view("M8[us]"), tz="UTC").tz_convert(zone).tz_localize(None)
    return local.to_numpy().view(np.int64)


def to_utc(series: Series, zone: str) -> Series:
    """A series whose stamps, if they carry no zone, were written in `zone`."""
    if series.clock != "naive":
        return series
    import pandas as pd

    # The hour that repeats in autumn is summer time until the stamps turn back.
    summer = np.maximum.accumulate(series.stamps) == series.stamps
    if series.kind == "bars":
        summer &= ~pd.Index(series.stamps).duplicated()
    times = pd.DatetimeIndex(series.times)
    zoned = times.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
    stamps = zoned.tz_convert(None).to_numpy().view(np.int64)
    columns = series.columns | {"offset": (series.stamps - stamps) // SECOND}
    return replace(series, stamps=stamps, clock="utc", columns=columns)
