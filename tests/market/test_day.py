import numpy as np
import pytest

from marketloom.core.errors import SettingError
from marketloom.market import PRESETS, Day, DeadMarketError, Executor, Market
from marketloom.market.exchange.records import BUY, ORDER_TYPES, Request, Status

CROWDED = {"momentum.count": 3, "belief.count": 5, "exchange.close": "11:30"}


@pytest.fixture(params=PRESETS)
def market(request):
    return Market(request.param).changed(CROWDED)


def finished(day):
    day.advance()
    return day


def test_a_day_depends_only_on_seed_and_number(market, monkeypatch):
    monkeypatch.setenv("MARKETLOOM_THREADS", "1")
    days = market.sample(6, seed=3).values
    monkeypatch.setenv("MARKETLOOM_THREADS", "3")
    assert np.array_equal(market.sample(6, seed=3).values, days)
    assert np.array_equal(market.sample(2, seed=3, start=4).values, days[4:])
    assert not np.array_equal(market.sample(1, seed=4).values[0], days[0])
    assert not np.array_equal(days[0], days[1])


def test_an_idle_agent_changes_nothing(market):
    idle = Executor(quantity=0, start=10**9, end=10**12, interval=10**9)
    alone = finished(Day(market).open(0, seed=1))
    joined = finished(Day(market, [idle], guests=2).open(0, seed=1))
    assert np.array_equal(alone.trades, joined.trades)


def test_stepping_and_forking_equal_running_straight_through(market):
    straight, stepped = finished(Day(market).open(2, seed=1)), Day(market).open(2, seed=1)
    times = np.r_[straight.trades["time"][::50], 60 * 10**9, 0]
    for time in np.sort(times)[:-5]:
        stepped.advance(time)
    for day in (stepped.fork(), stepped):
        assert np.array_equal(finished(day).trades, straight.trades)
        assert np.array_equal(day.bars(), straight.bars())


def test_shares_and_cash_are_conserved_and_equal_the_trades(market):
    day = finished(Day(market.changed({"exchange.taker_fee_bp": 2})).open(0, seed=0))
    trades, accounts = day.trades, day.world.book.accounts
    position, cash = np.zeros((2, len(accounts)), np.int64)
    for role, sign in (("taker", 1), ("maker", -1)):
        owner, bought = day.orders["owner"][trades[role]], sign * trades["side"] * trades["size"]
        np.add.at(position, owner, bought)
        np.add.at(cash, owner, -bought * trades["price"])
    assert np.array_equal(position, accounts["position"])
    assert np.array_equal(cash, accounts["cash"])
    assert accounts["position"].sum() == accounts["cash"].sum() == 0
    assert day.fees().sum() == pytest.approx(2e-4 * 0.01 * trades["size"] @ trades["price"])
    assert (day.orders["owner"][trades["maker"]] != day.orders["owner"][trades["taker"]]).all()


def test_bars_are_the_trades_of_each_interval(market):
    bars = market.sample(1, seed=5).to_frame().set_index("time")
    minutes = market.tape(0, seed=5).trades().resample("1min", on="time", label="right")
    expected = minutes["price"].ohlc().assign(volume=minutes["size"].sum(), trades=minutes.size())
    expected = expected.dropna()
    assert np.array_equal(bars.loc[expected.index, expected.columns], expected)


def test_trading_does_not_move_the_fundamental():
    buyer = Executor(quantity=50_000, start=0, end=10**12, interval=10**10)
    alone, joined = (finished(Day(Market("abides"), v).open(0, seed=1)) for v in ([], [buyer]))
    assert np.array_equal(alone.world.fundamental, joined.world.fundamental)
    assert not np.array_equal(alone.bars(), joined.bars())


def test_an_order_takes_effect_when_it_arrives_and_arrays_grow():
    day = Day(Market("paper"), guests=1).open(0, seed=0)
    day.advance(10**9)
    guest, limit = day.guests[0], ORDER_TYPES["limit"]
    orders = [day.send(2 * 10**9 + n, guest, BUY, 5000, 1, limit) for n in range(40_000)]
    day.request(3 * 10**9, Request.CANCEL_ALL, guest)
    for time, status in ((2, Status.SENT), (3, Status.RESTING), (4, Status.CANCELLED)):
        day.advance(time * 10**9)
        assert (day.orders["status"][orders] == status).all()
    assert np.array_equal(day.orders["arrived"][orders], 2 * 10**9 + np.arange(40_000))


def test_a_break_leaves_no_bars_or_trades():
    lunch = {"exchange.breaks": [["12:00", "13:00"]], "exchange.bar_seconds": 1800}
    market = Market("paper").changed(lunch)
    assert list(market.sample(1).times[4:6]) == [12 * 3600, 13.5 * 3600]
    assert 12 not in set(market.tape().trades()["time"].dt.hour)


@pytest.mark.parametrize(
    ("preset", "changes", "cause"),
    [
        ("abides", {"value.count": 0}, "nothing traded"),
        ("paper", {"value.count": 0, "noise.count": 0}, "nothing traded"),
        ("paper", {"value.count": 0, "scenario.makers_leave": "12:00"}, "no bids for 240 minutes"),
    ],
)
def test_a_dead_market_is_reported(preset, changes, cause):
    with pytest.raises(DeadMarketError, match=cause):
        Market(preset).changed(changes).sample(1)


def test_seeds_work_or_are_refused_by_name():
    market = Market("paper")
    closes = {market.sample(1, seed=s).values.sum() for s in (0, 2**32, 2**63, 2**64 - 1)}
    assert len(closes) == 4
    for seed in (-1, 2**64, 1.5):
        with pytest.raises(SettingError, match="seed"):
            market.sample(1, seed=seed)
