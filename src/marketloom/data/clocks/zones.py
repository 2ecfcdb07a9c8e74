"""Move stamps between UTC and a zone's clock."""

from dataclasses import replace

import numpy as np
lazy import pandas as pd

from marketloom.data.series import SECOND, Series

HOUR = 3600 * SECOND
# Where users' computers stand, likeliest first.
STAMP_ZONES = (
    *("UTC", "Europe/London", "Europe/Berlin", "Europe/Athens", "Europe/Moscow"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Sao_Paulo", "America/Santiago", "America/Bogota", "Africa/Cairo"),
    *("Africa/Johannesburg", "Asia/Jerusalem", "Asia/Dubai", "Asia/Kolkata", "Asia/Bangkok"),
    *("Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)


def in_zone(stamps: np.ndarray, zone: str) -> np.ndarray:
    """UTC stamps as a clock in `zone` shows them."""
    if zone == "UTC":
        return stamps
    local = pd.DatetimeIndex(stamps.view("M8[us]"), tz="UTC").tz_convert(zone).tz_localize(None)
    return local.to_numpy().view(np.int64)


def from_zone(stamps: np.ndarray, zone: str, summer: np.ndarray | bool = True) -> np.ndarray:
    """The inverse of `in_zone`. `summer` settles the hour that a clock shows twice."""
    if zone == "UTC":
        return stamps
    times = pd.DatetimeIndex(stamps.view("M8[us]"))
    zoned = times.tz_localize(zone, np.broadcast_to(summer, stamps.shape), "shift_forward")
    return zoned.tz_convert(None).to_numpy().view(np.int64)


def to_utc(series: Series, zone: str) -> Series:
    """A series in file order whose stamps, if they carry no zone, were written in `zone`."""
    if series.clock != "naive":
        return series
    order = slice(None, None, -1 if series.stamps[0] > series.stamps[-1] else 1)
    written = series.stamps[order]
    # The hour that repeats in autumn is summer time until the stamps turn back.
    summer = np.maximum.accumulate(written) == written
    if series.kind == "bars":
        summer &= ~pd.Index(written).duplicated()
    stamps = from_zone(series.stamps, zone, summer[order])
    return replace(series, stamps=stamps, clock="utc", offsets=(series.stamps - stamps) // SECOND)
