import numpy as np
import pytest

from marketloom import Strategy, backtest
from marketloom.core.errors import SettingError
from tests.execution.support import WHEN, short

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("marketloom.gym")

EXECUTION, MAKING = NAMES = ["marketloom/Execution-v0", "marketloom/MarketMaking-v0"]


def episode(env, action, day):
    env.reset(options={"day": day, "seed": 0})
    total, over = 0.0, False
    while not over:
        _, reward, over, _, info = env.step(np.array(action, np.float32))
        total += reward
    return total, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("market", ["abides", "equity"])
def test_gymnasiums_checker_passes(name, market):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make(name, market=market).unwrapped)


def test_each_episode_has_its_own_arrival_price():
    env = gymnasium.make(EXECUTION, market="abides")
    env.reset(seed=0)
    prices = []
    for _ in range(10):
        prices.append(env.reset()[1]["arrival_price"])
        assert prices[-1] == env.unwrapped.desk.mid
    assert len(set(prices)) > 7


class Even(Strategy):
    def on_timer(self, desk):
        size = abs(round(desk.remaining / round((desk.end - desk.time) / desk.interval)))
        (desk.buy if desk.quantity > 0 else desk.sell)(size)


@pytest.mark.parametrize("quantity", [4000, -4000, 3_000_000])
def test_rewards_add_up_to_the_backtests_shortfall(quantity):
    settings = {"quantity": quantity, "interval": 60, **WHEN}
    total, info = episode(gymnasium.make(EXECUTION, market=short(), **settings), [0, 0], day=2)
    result = backtest(short(), Even, n=1, first_day=2, **settings)
    assert -total == pytest.approx(info["shortfall_bp"])
    assert -total == pytest.approx(result["raw_shortfall_bp"]["mean"], rel=1e-6)
    assert info["position"] == result["final_inventory"]["mean"]


def test_pairing_removes_luck_and_keeps_the_gaps_between_policies():
    totals = np.empty((2, 2, 20))
    for paired in (0, 1):
        env = gymnasium.make(EXECUTION, market=short(), quantity=2000, paired=paired, **WHEN)
        for row, action in enumerate(([0, 0], [-0.3, 0])):
            totals[paired, row] = [episode(env, action, day)[0] for day in range(20)]
    assert totals[1, 0].std() < 0.2 * totals[0, 0].std()
    assert np.diff(totals[0], axis=0) == pytest.approx(np.diff(totals[1], axis=0))


def test_a_maker_trades_within_its_limit_and_is_rewarded_with_profit():
    env = gymnasium.make(MAKING, market=short(), size=200, limit=3, penalty=0, **WHEN)
    total, info = episode(env, [-1, 1], day=0)
    desk = env.unwrapped.desk
    assert 400 < np.cumsum([fill.side * fill.size for fill in desk.fills]).max() <= 600
    assert all(fill.passive for fill in desk.fills)
    assert total == pytest.approx(1e4 * info["profit"] / (200 * desk.arrival_price))


@pytest.mark.parametrize("name", NAMES)
def test_the_vector_form_equals_single_environments(name):
    settings = {"market": short(), "start": "09:50", "end": "09:53", "interval": 60}
    envs, single = gymnasium.make_vec(name, 3, **settings), gymnasium.make(name, **settings)
    assert np.array_equal(envs.reset(seed=5)[0][2], single.reset(seed=7)[0])
    for last in (False, False, True):
        _, rewards, over, *_ = envs.step(np.full((3, 2), -0.1, np.float32))
        assert rewards[2] == single.step(np.full(2, -0.1, np.float32))[1]
        assert over.all() == last
    assert envs.step(np.zeros((3, 2), np.float32))[0][2] == pytest.approx(single.reset()[0])


def test_a_bad_action_is_refused():
    env = gymnasium.make(EXECUTION, market=short()).unwrapped
    env.reset(seed=0)
    for action in ([0.0, np.nan], 1):
        with pytest.raises(SettingError, match="two numbers"):
            env.step(action)
