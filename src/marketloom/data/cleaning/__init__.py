"""Put rows in order, join files, and catch what a model must not learn."""

from dataclasses import replace

from marketloom.data.cleaning.bad_ticks import without_bad_ticks
from marketloom.data.cleaning.splits import split_adjusted
from marketloom.data.cleaning.volumes import with_known_volumes, with_own_volumes
from marketloom.data.series import Series


def cleaned(series: Series, raw: bool) -> Series:
    """A whole series in time order, less its faults. `raw` keeps bad ticks and splits."""
    if not (raw or series.simulated):
        # Merged rows lost their bad ticks as they were read.
        series = series if series.merged else without_bad_ticks(with_own_volumes(series))
        series = split_adjusted(series)
    columns = {name: values for name, values in series.columns.items() if name != "adjusted"}
    return with_known_volumes(replace(series, columns=columns))
