from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.realism import DAY_FACTS, day_facts, fact_matrix, on_ticks
from tests.realism.samples import toy_days


def correlation(a, b, lags):
    a, b = stats.zscore(a), stats.zscore(b)
    return np.mean([np.mean([a[t] * b[t + k] for t in range(len(a) - k)]) for k in lags])


def test_facts_match_their_plain_definitions():
    days = toy_days(3, seed=0)
    facts = day_facts(days)
    for day, (close, volume) in enumerate(days.values.transpose(0, 2, 1)):
        r, v = np.diff(np.log(close)), volume[1:]
        tens = [r[t : t + 10].sum() for t in range(len(r) - 9)]
        early, middle, late = (third.mean() for third in np.split(v, 3))
        expected = {
            "volatility": 1e4 * np.sqrt(np.mean(r**2)),
            "variance_ratio": np.mean(np.square(tens)) / (10 * np.mean(r**2)),
            "kurtosis": np.mean(r**4) / np.mean(r**2) ** 2,
            "skew": stats.skew(r),
            "autocorrelation": correlation(r, r, [1]),
            "clustering": correlation(abs(r), abs(r), range(1, 4)),
            "slow_clustering": correlation(abs(r), abs(r), range(11, 21)),
            "leverage": correlation(r, abs(r), range(1, 6)),
            "volume_variation": stats.variation(v),
            "volume_volatility": np.corrcoef(np.sqrt(v), abs(r))[0, 1],
            "volume_tilt": (early - late) / v.mean(),
            "volume_smile": ((early + late) / 2 - middle) / v.mean(),
        }
        assert {key: facts[key][day] for key in expected} == pytest.approx(expected)


def test_a_day_has_the_same_facts_in_any_company():
    days = toy_days(900, seed=1)
    together, alone = day_facts(days), day_facts(days[[777]])
    assert {k: v[777] for k, v in together.items()} == pytest.approx(
        {k: v[0] for k, v in alone.items()}
    )


@given(points=st.integers(3, 40), flat=st.booleans(), volume=st.sampled_from([0.0, 0.1, 7.0]))
def test_short_flat_and_empty_days_give_finite_facts(points, flat, volume):
    close = np.full((2, points), 9.99) if flat else toy_days(2, 0).channel("close")[:, :points]
    rest = [np.full_like(close, value) for value in (volume, volume, np.nan, volume)]
    channels = ("close", "volume", "trades", "spread", "depth")
    facts = day_facts(Paths(np.stack([close, *rest], axis=2), np.arange(points), channels))
    assert list(facts) == list(DAY_FACTS)
    assert np.isfinite(fact_matrix(facts, DAY_FACTS)).all()
    assert not facts["volume_memory"].any()


def test_quotes_give_the_spread_in_basis_points_and_no_volume():
    values = np.tile([200.0, 0.02], (1, 5, 1))
    values[0, 2, 1] = np.nan
    facts = day_facts(Paths(values, np.arange(5), ("mid", "spread")))
    assert facts["spread"] == pytest.approx([1.0])
    assert "volume" not in facts


def test_prints_between_ticks_count_as_unchanged_once_rounded():
    days = replace(toy_days(1, 0, bars=3), values=[[[10, 1], [10.001, 1], [9.998, 1], [10.01, 1]]])
    assert day_facts(on_ticks(days, 0.01))["unchanged"] == pytest.approx([2 / 3])
    assert day_facts(on_ticks(days, 3.0))["unchanged"] == [0]


def test_two_bars_are_refused():
    with pytest.raises(DataError, match="3 bars"):
        day_facts(toy_days(2, 0, bars=1))
