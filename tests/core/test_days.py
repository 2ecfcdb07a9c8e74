import numpy as np
import pytest

from marketloom import Paths
from marketloom.core.days import built_like
from marketloom.core.errors import DataError
from marketloom.core.hours import Hours, format_clock, parse_clock


def test_trading_time_skips_the_breaks():
    hours = Hours(100, 1000, ((400, 700),))
    assert hours.bar_ends(150).tolist() == [250, 400, 850, 1000]
    assert hours.elapsed(np.array([250, 500, 850])).tolist() == [150, 300, 450]


@pytest.mark.parametrize("text", ["00:00", "09:30", "15:59:07", "24:00"])
def test_clocks_read_back(text):
    assert format_clock(parse_clock(text)) == text


def test_finer_bars_are_merged_to_the_real_ones():
    fine = Paths(np.arange(1.0, 15).reshape(1, 7, 2), 60 * np.arange(7), ["volume", "close"])
    real = Paths(np.ones((1, 3, 2)), [0, 180, 360], ["close", "volume"])
    assert built_like(fine, real).values[0].tolist() == [[2, 1], [8, 15], [14, 33]]
    with pytest.raises(DataError, match="no bar ending at 00:01"):
        built_like(real, fine)
