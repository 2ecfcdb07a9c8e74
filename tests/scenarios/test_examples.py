import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.data import Timeline, align
from marketloom.scenarios import ecb_rates, split
from marketloom.scenarios.calendar import Calendar, instants, seconds
from tests.scenarios.samples import MONDAY, business_days, from_returns, log_returns, walk


def every_window(examples):
    return examples.windows(np.arange(len(examples)))


@given(st.integers(2, 20), st.sampled_from([0, 3, 9]), st.integers(0, 300))
def test_validation_is_later_and_shares_no_point(length, history, extra):
    series = business_days(300 + extra)
    training, validation = map(every_window, split(series, length, history))
    assert training.stamps().max() < validation.stamps().min()
    assert len(np.union1d(training.stamps(), validation.stamps())) == 300 + extra
    assert training.values.shape[1] == max(history, 1) + length - 1


def test_overlapping_ready_made_windows_are_kept_apart():
    windows = every_window(split(business_days(500), 20)[0])
    shuffled = windows[np.random.default_rng(0).permutation(len(windows))]
    training, validation = map(every_window, split(shuffled, 20))
    assert training.stamps().max() < validation.stamps().min()


def test_a_batch_is_its_windows_in_the_models_units():
    training, _ = split(walk(1, 400, 2), 5, history=4)
    rows = np.array([0, 17, len(training) - 1])
    batch, windows = training.batch(rows), training.windows(rows)
    scaled = log_returns(windows) / training.frame.scale
    np.testing.assert_allclose(batch.moves, scaled[:, 3:], atol=1e-6)
    np.testing.assert_allclose(np.diff(batch.past, axis=1), scaled[:, :3], atol=1e-9)


@pytest.mark.parametrize(
    ("data", "length", "message"),
    [
        (walk(1, 252), 64, "need 640 rows and there are 252; .* at most 25 points"),
        (walk(1, 50), 2, "need 200 rows and there are 50; give more rows$"),
        (walk(4, 64), 64, "at least 10 paths of 64 points"),
        (walk(100, 16), 64, "have 16 points"),
        (Paths(np.ones((1, 900, 1)), np.arange(900), ["A"]), 8, "A never changes"),
        (Paths(np.full((1, 900, 1), np.nan), np.arange(900), ["A"]), 8, "A has missing"),
    ],
)
def test_unfit_data_is_refused_with_what_is_needed(data, length, message):
    with pytest.raises(DataError, match=message):
        split(data, length)


def test_the_clock_is_real_time_only_where_variance_grows_with_the_gap():
    random = np.random.default_rng(0)
    gaps = random.exponential(3.0, 2000)
    returns = (0.01 * np.sqrt(gaps) * random.standard_normal(2000))[None, :, None]
    frame = split(from_returns(returns, np.r_[0, gaps.cumsum()]), 16)[0].frame
    assert frame.irregular
    assert frame.calendar.step == pytest.approx(3, rel=0.1)
    assert not split(business_days(2000), 16)[0].frame.irregular


def test_overnight_jumps_are_not_moves():
    times = (np.arange(20)[:, None] * 86_400 + 36_000 + np.arange(60) * 60).ravel()
    returns = log_returns(walk(1, 1200))
    returns[0, 59::60] = 0.5
    prices = from_returns(returns, times)
    training, validation = split(Timeline(prices.values, times, ("A",), MONDAY), 16)
    assert training.frame.scale[0] == pytest.approx(0.01, rel=0.1)
    assert validation.data.values[0, -1] == prices.values[0, -1]
    after = training.frame.calendar.after(seconds(MONDAY[0]) + times[58], np.arange(3))
    assert (after - seconds(MONDAY[0])).tolist() == times[58:61].tolist()


@pytest.mark.parametrize(
    ("days", "origin", "wanted"),
    [
        (31, "2024-01-31", ["2024-02-29", "2024-03-31"]),
        (30, "2023-12-01", ["2024-01-01", "2024-02-01"]),
        (7, "2024-01-05", ["2024-01-12", "2024-01-19"]),
    ],
)
def test_long_steps_follow_the_calendar(days, origin, wanted):
    stamps = Calendar(days * 86_400).after(seconds(np.datetime64(origin)), np.arange(3))
    assert instants(stamps[1:]).astype("M8[D]").astype(str).tolist() == wanted


def test_the_example_starts_with_the_euros_first_reference_rates():
    rates = align(ecb_rates())
    assert rates.channels == ("USD", "JPY")
    assert rates.values[0, 0].tolist() == [1.1789, 133.73]
    assert "Source: ECB statistics" in ecb_rates().read_text()[:100]


def test_a_label_that_training_never_sees_is_refused():
    labels = np.where(np.arange(1000) < 950, "calm", "crisis")
    with pytest.raises(DataError, match="'crisis' occurs only in the last tenth"):
        split(walk(1, 1000), 8, labels=labels)


def test_ticks_move_a_step_each_and_are_stamped_at_their_mean_gap():
    gaps = np.random.default_rng(0).lognormal(0, 2, 2000)
    frame = split(walk(1, 2001, times=np.r_[0, gaps.cumsum()]), 16)[0].frame
    assert not frame.irregular
    assert frame.calendar.step == pytest.approx(gaps.mean())
