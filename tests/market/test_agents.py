import numba
import numpy as np
import pytest

from benchmarks.abides import fidelity
from marketloom.market import Day, Executor, Market
from marketloom.market.agents import belief, value
from marketloom.market.exchange.batch import INSTRUCTION, process
from marketloom.market.exchange.records import BUY, MARKET, SELL, new_book

HOUR = 3600 * 10**9


def orders_of(kind, market):
    day = Day(market).open(0, seed=0)
    day.advance()
    orders = day.orders[1:]
    return day, orders[day.traders()[orders["owner"]] == kind]


def test_the_value_filter_is_the_gaussian_posterior():
    market = Market("paper").changed({"fundamental.half_life_hours": 1, "value.noise_bp": 30})
    me = np.zeros(1, value.RECORD)
    for field, setting in market.settings.value.fields(market.settings.scales).items():
        me[field] = setting
    rng = np.random.default_rng(0)
    hours, looks = np.sort(rng.uniform(0, 6, 12)), rng.normal(0, 0.004, 12)

    @numba.njit
    def watch(me, times, looks):
        for n in range(len(times)):
            value.update_belief(me[0], times[n], looks[n])

    watch(me, (hours * HOUR).astype(np.int64), looks)
    apart, since_open = np.abs(hours[:, None] - hours), hours[:, None] + hours
    prior = 0.01**2 / 6.5 / (2 * np.log(2)) * (0.5**apart - 0.5**since_open)
    weights = np.linalg.solve(prior + 0.003**2 * np.eye(12), prior[-1])
    assert me["mean"][0] == pytest.approx(weights @ looks)
    assert me["variance"][0] == pytest.approx(prior[-1, -1] - weights @ prior[-1])


def test_each_noise_agent_sends_one_market_order():
    _, orders = orders_of("noise", Market("paper"))
    assert len(set(orders["owner"])) == len(orders) > 990
    assert (orders["flags"] & MARKET).all()
    assert abs(orders["side"].mean()) < 0.1


def test_momentum_agents_follow_the_recent_move():
    day, orders = orders_of("momentum", Market("abides").changed({"momentum.count": 12}))
    mid, minute = day.bars()[:, 6], np.minimum(orders["arrived"] // (HOUR // 60), 389)
    assert minute.min() > 20
    assert np.mean(np.sign(mid[minute - 1] - mid[minute - 20]) == orders["side"]) > 0.75


def test_a_belief_agent_weighs_the_chance_of_trading_against_its_surplus():
    rows = np.zeros(4, INSTRUCTION)
    rows["owner"], rows["size"] = range(4), 1
    rows["side"], rows["price"] = [BUY, BUY, SELL, SELL], [95, 98, 98, 103]
    book = process(new_book(100, 4), rows)
    best = numba.njit(lambda book, side, worth: belief.best_price(book, side, worth, 10))
    # A bid of 95 has never traded and one of 98 has, so 98 is the cheapest that will.
    assert best(book, BUY, 110.0) == 98
    assert best(book, BUY, 97.0) == 0
    assert best(book, SELL, 90.0) == 98


def test_institutions_order_signs_have_long_memory():
    _, orders = orders_of("institution", Market("equity"))
    signs = orders["side"].astype(float)
    near, far = (
        np.mean([signs[k:] @ signs[:-k] for k in lags]) for lags in ([1, 2], range(20, 40))
    )
    assert near > far > 0.01 * len(signs)


def test_impact_is_concave_and_fades():
    market = Market("equity").changed({"exchange.bar_seconds": 600})
    volume = market.sample(30).channel("volume").sum(axis=1).mean()

    def log_mids(share):
        order = Executor(quantity=int(share * volume), start=0, end=HOUR, interval=10**10)
        day, rows = Day(market, [order]), []
        for number in range(30):
            day.open(number, seed=0).advance(3 * HOUR)
            rows.append(np.log(day.bars()[:, 6]))
        return np.mean(rows, axis=0)

    alone = log_mids(0)
    small, large = log_mids(0.003) - alone, log_mids(0.1) - alone
    assert 0.4 < np.log(large[5] / small[5]) / np.log(0.1 / 0.003) < 0.7
    assert 0.2 < large[-1] / large[5] < 0.8


def test_the_abides_preset_matches_abides(shared):
    found = fidelity(shared / "reference" / "abides_bars.csv")
    assert found["ks"] <= 0.08
    assert [found["volume"], found["trades"]] == pytest.approx([1, 1], abs=0.1)
