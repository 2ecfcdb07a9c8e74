import numba
import numpy as np
import pytest
from scipy import stats

from marketloom.core.paths import Paths
from marketloom.market import Day, Market, MarketSettings
from marketloom.market.engine import draws

SESSION = 6.5


def engine(**tables):
    return Day(Market(MarketSettings.parse(tables)))


def fundamentals(day, count):
    return np.array([day.open(n, seed=0).world.fundamental.copy() for n in range(count)])


def test_normal_draws_invert_the_distribution_function():
    @numba.njit
    def both(key):
        return [(draws.uniform(key, n), draws.normal(key, n)) for n in range(100_000)]

    uniform, normal = np.transpose(both(np.uint64(0)))
    assert stats.kstest(uniform, "uniform").pvalue > 0.01
    assert normal == pytest.approx(stats.norm.ppf(uniform), abs=1e-8)


@pytest.mark.parametrize("step", [30, 1800])
@pytest.mark.parametrize("shocks", [0, 20])
def test_the_law_is_exact_at_any_step(step, shocks):
    law = {"half_life_hours": 0.5, "step_seconds": step, "shocks_per_day": shocks, "shock_bp": 30}
    paths = fundamentals(engine(fundamental=law), 6000) * 1e4
    variance_per_hour = (100**2 + shocks * (30**2 + 20**2)) / SESSION
    # Four standard errors. An Euler step of 1,800 seconds would be off by half.
    assert paths[:, -1].var() == pytest.approx(variance_per_hour / (4 * np.log(2)), rel=0.1)
    half_an_hour_before = paths[:, -1 - 1800 // step]
    assert np.corrcoef(paths[:, -1], half_an_hour_before)[0, 1] == pytest.approx(0.5, abs=0.05)


def test_activity_keeps_its_means_and_day_spreads():
    spreads = {"day_volume": 0.3, "day_volatility": 0.2, "day_correlation": 0.5}
    day = engine(activity=spreads | {"fast_waves": 0.3}, fundamental={"step_seconds": 10})
    cells = np.array([day.open(n, seed=0).world.cells.copy() for n in range(1500)])
    pace, variance = cells["pace"].mean(axis=1), cells["variance"].mean(axis=1)
    assert [pace.mean(), variance.mean()] == pytest.approx([1, 1], abs=0.04)
    logs = np.log([pace, np.sqrt(variance)])
    assert logs.std(axis=1) == pytest.approx([0.3, 0.2], rel=0.08)
    assert np.corrcoef(logs)[0, 1] == pytest.approx(0.5, abs=0.07)


def test_scenarios_shock_and_shake_value_at_their_times():
    calm = fundamentals(engine(), 1)[0]
    shocked = fundamentals(engine(scenario={"shock_time": "10:00", "shock_bp": -200}), 1)[0]
    assert np.exp(shocked - calm) == pytest.approx(np.r_[[1.0] * 1800, [0.98] * 21601])
    burst = {"burst_start": "10:00", "burst_end": "10:30", "burst_factor": 4}
    ratio = np.diff(fundamentals(engine(scenario=burst), 1)[0]) / np.diff(calm)
    assert np.median(ratio[:5400].reshape(3, -1), axis=1) == pytest.approx([1, 4, 1], rel=1e-3)


def test_a_given_series_drives_the_price_through_a_reacting_book():
    crash = 50 * np.exp(np.interp(np.arange(391), [0, 200, 230, 390], [0, 0, -0.05, -0.02]))
    series = Paths(crash[None, :, None], np.arange(391), ["index"])
    mids = Market("equity").driven_by(series).sample(3).channel("mid")
    assert np.abs(np.log(mids / 100) - np.log(crash[1:] / 50)).mean() < 0.002
    assert not np.array_equal(mids[0], mids[1])


def values_of(changes, days=300):
    market = Market("equity").changed({"exchange.close": "12:00"} | changes)
    engine = Day(market)
    opened = (engine.open(day, seed=0).world for day in range(days))
    return map(
        np.array, zip(*((w.fundamental.copy(), w.cells.copy()) for w in opened), strict=True)
    )


def test_a_trend_carries_each_move_further_by_its_share():
    plain = {"fundamental.overreaction": 0, "fundamental.trend_seconds": 60}
    (none, _), (half, _) = (values_of(plain | {"fundamental.trend": share}) for share in (0, 0.5))
    assert half[:, -1].std() / none[:, -1].std() == pytest.approx(1.5, rel=0.02)
    assert np.diff(half).std() / np.diff(none).std() == pytest.approx(1, rel=0.03)


def test_trading_picks_up_on_the_half_hour():
    _, cells = values_of({"activity.round_time_pace": 1, "activity.flurries": 0})
    pace = cells["pace"].mean(axis=0)
    assert pace.mean() == pytest.approx(1, rel=0.05)
    assert pace[180::180].mean() / pace[179:-1:180].mean() == pytest.approx(1.93, rel=0.05)
