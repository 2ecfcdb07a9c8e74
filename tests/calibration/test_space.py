import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketloom.calibration import Parameter, Space, hold_back
from marketloom.calibration.split import resampled_weights
from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths


@given(st.floats(-1e6, 1e6), st.floats(1e-2, 1e6), st.floats(0, 1))
def test_a_place_and_its_value_are_inverses(low, width, place):
    low = 0.0 if abs(low) < 1e-9 else low
    parameter = Parameter.of("a", (low, low + width))
    assert parameter.unit(parameter.at(place)) == pytest.approx(place, abs=1e-6)


def test_positive_ranges_are_searched_by_ratio_and_ints_stay_whole():
    space = Space([Parameter.of("count", (10, 1000)), Parameter.of("rho", (-1.0, 0.5))])
    values = space.values(np.array([0.5, 0.5]))
    assert values == {"count": 100, "rho": -0.25}
    assert isinstance(values["count"], int)
    assert space.point({"count": 10, "rho": 7}).tolist() == [0, 0.5]


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ((50, 150), [50, 75, 100, 125, 150]),
        ((1, 10_000), [1, 10, 100, 1000, 10_000]),
        ((1, 3), [1, 2, 3]),
        ([1000, 200, 600], [200, 600, 1000]),
    ],
)
def test_grid_values(span, expected):
    parameter = Parameter.of("a", span)
    assert [parameter.value(place) for place in parameter.grid(5)] == expected


@pytest.mark.parametrize("span", [(2, 1), (1, 1), (0, np.inf), (0, np.nan), 3, "1:2", ("a", "b")])
def test_a_bad_range_is_refused_by_name(span):
    with pytest.raises(SettingError, match="eta needs a range"):
        Parameter.of("eta", span)


def dated(dates, symbols):
    days = np.repeat(np.datetime64("2024-01-01") + np.arange(dates), symbols)
    values = np.random.default_rng(0).normal(size=(len(days), 20, 1))
    labels = np.tile(np.arange(symbols).astype(str), dates)
    return Paths(values, np.arange(20), ("x",), days, labels)


def test_held_back_dates_are_interleaved_and_whole():
    held = hold_back(dated(16, 3), 0.25).reshape(16, 3)
    assert np.flatnonzero(held.any(axis=1)).tolist() == [2, 6, 10, 14]
    assert (held.any(axis=1) == held.all(axis=1)).all()
    assert not hold_back(dated(16, 3), 0).any()


@pytest.mark.parametrize(("dates", "symbols"), [(4, 1), (4, 29), (1, 29)])
def test_many_symbols_do_not_make_up_for_few_dates(dates, symbols):
    with pytest.raises(DataError, match=f"too few days to calibrate: {dates} usable"):
        hold_back(dated(dates, symbols), 0.25)


def test_resampling_gives_the_student_interval_of_a_mean_over_dates():
    from scipy.stats import t

    paths = dated(8, 5)
    values = paths.values[:, 0, 0]
    means = resampled_weights(paths, 40_000, np.random.default_rng(0)) @ values
    error = values.reshape(8, 5).mean(axis=1).std(ddof=1) / 8**0.5
    expected = t.interval(0.9, 7, values.mean(), error)
    assert np.quantile(means, [0.05, 0.95]) == pytest.approx(expected, abs=0.05 * error)
