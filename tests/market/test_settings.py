import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketloom import MarketloomError, load
from marketloom.core.assignments import parse_assignments
from marketloom.core.errors import SettingError
from marketloom.market import PRESETS, Day, Market, MarketSettings
from marketloom.market.agents import RESIDENTS

EVERYTHING = Market("equity").changed(
    {
        "exchange": {"close": "10:30", "maker_fee_bp": -0.2, "taker_fee_bp": 0.3},
        "fundamental": {"volatility_bp": 40, "half_life_hours": 1, "shocks_per_day": 8},
        "fundamental.shock_spread_bp": 2,
        "fundamental.overreaction": 0.2,
        "scenario": {"shock_time": "09:50", "shock_bp": 20, "burst_start": "09:40"},
        "scenario.burst_end": "09:45",
        "scenario.makers_leave": "10:10",
        "scenario.makers_return": "10:15",
        "noise": {"count": 200, "early_seconds": 60},
        "value": {"count": 20, "half_life_hours": 2},
        "maker": {"count": 1, "spacing_bp": 2, "size": 100},
        "adaptive_maker": {"count": 1, "imbalance": 0.5},
        "momentum": {"count": 3, "wake_seconds": 10},
        "belief.count": 20,
        "latent.dispersion": 2,
    }
)
OTHER_VALUES = {
    "institution.reach": 2.0,
    "exchange.symbol": "XYZ",
    "exchange.open": "09:35",
    "exchange.close": "10:40",
    "exchange.breaks": [["10:00", "10:05"]],
    "activity.volume_curve": [2, 1],
    "activity.volatility_curve": [2, 1],
    "orders.shape": "abides",
    "noise.order_type": "touch",
    "value.filter": False,
    "scenario.shock_time": "09:55",
    "scenario.burst_start": "09:35",
    "scenario.burst_end": "09:50",
    "scenario.makers_leave": "10:05",
    "scenario.makers_return": "10:20",
}


def output(market):
    day = Day(market).open(0, seed=0)
    day.advance()
    return day.bars().tobytes(), day.orders["arrived"].tobytes(), day.fees().tobytes()


def test_each_setting_changes_the_output_and_has_a_meaning():
    before, idle = output(EVERYTHING), []
    for name in MarketSettings.names():
        value = EVERYTHING.settings.get(name)
        other = OTHER_VALUES[name] if name in OTHER_VALUES else type(value)(value / 2) or 2
        assert EVERYTHING.settings.describe(name), name
        if output(EVERYTHING.changed({name: other})) == before:
            idle.append(name)
    assert not idle


def test_settings_with_units_can_be_measured_back():
    changes = {"orders.size": 250, "noise.count": 3000, "noise.latency_ms": 8}
    changes |= {"value.wake_seconds": 60, "maker.spacing_bp": 4, "maker.size": 700}
    day = Day(Market("paper").changed(changes)).open(0, seed=0)
    day.advance()
    orders = day.orders[1:]
    noise, value, maker = (
        orders[day.traders()[orders["owner"]] == kind] for kind in ("noise", "value", "maker")
    )
    assert len(noise) == pytest.approx(3000, abs=10)
    assert value["size"].mean() == pytest.approx(250, rel=0.02)
    assert 100 * 23_400 / len(value) == pytest.approx(60, rel=0.02)
    assert day.world.agents["latency"][:3000].mean() == pytest.approx(8e6, rel=0.02)
    assert np.diff(maker["arrived"][10::10]) == pytest.approx(10e9)
    assert set(maker["size"]) == {700}
    assert np.diff(maker["price"][1:10:2]).tolist() == [4, 4, 4, 4]


@pytest.mark.parametrize("preset", ["paper", "equity"])
def test_prices_have_the_volatility_of_the_fundamental(preset):
    changes = {"fundamental.volatility_bp": 200, "exchange.bar_seconds": 1800}
    mids = Market(preset).changed(changes).sample(100).channel("mid")
    assert np.diff(np.log(mids)).std() * 13**0.5 * 1e4 == pytest.approx(200, rel=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"noise.cuont": 5}, "unknown setting noise.cuont; did you mean noise.count"),
        ({"nosie.count": 5}, "unknown setting nosie; did you mean noise"),
        ({"noise.count": -5}, "noise.count should be greater than or equal to 0, not -5"),
        ({"noise.count": 10**9}, "noise.count should be less than"),
        ({"noise.count": True}, "noise.count"),
        ({"value.count": 10**6}, "value.count .* the limit is"),
        ({"fundamental.volatility_bp": float("nan")}, "fundamental.volatility_bp"),
        ({"exchange.price": 0.001}, "price 0.001 must be from 2"),
        ({"exchange.open": "9.30"}, "exchange.open: '9.30' is not a time"),
        ({"exchange.breaks": [["08:00", "09:00"]]}, "breaks must lie"),
        ({"scenario.shock_bp": 50}, "shock_bp needs shock_time"),
        ({"scenario.makers_leave": "17:00"}, "scenario.makers_leave 17:00 is outside"),
    ],
)
def test_a_bad_setting_is_refused_by_name(changes, message):
    with pytest.raises(SettingError, match=message):
        Market("paper").changed(changes)


ODD_VALUES = [0, 1, 2, -1, 1e-300, 1e-9, 0.5, 0.999, 100, 5000, 1e12, 1e300, "", "24:00", [], None]


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.sampled_from(MarketSettings.names()), st.sampled_from(ODD_VALUES), max_size=2
    )
)
def test_any_settings_give_sound_bars_or_our_own_error(changes):
    try:
        market = EVERYTHING.changed(changes)
        day = Day(market).open(0, seed=0)
    except MarketloomError:
        return
    day.advance(70 * 10**9)
    assert np.isfinite(day.bars()).all()
    assert (day.bars() >= 0).all()
    assert day.world.book.accounts["position"].sum() == 0


@pytest.mark.parametrize("kind", [kind.name for kind in RESIDENTS])
def test_a_market_runs_without_any_one_kind_of_agent(kind):
    assert EVERYTHING.changed({f"{kind}.count": 0}).sample(1).channel("volume").sum() > 0


@pytest.mark.parametrize("preset", PRESETS)
def test_a_price_near_zero_stays_positive(preset):
    changes = {"exchange.price": 0.05, "fundamental.volatility_bp": 2000}
    assert Market(preset).changed(changes).sample(2).channel("low").min() >= 0.01


def test_a_file_starts_from_a_preset_and_a_folder_keeps_everything(tmp_path):
    (tmp_path / "mine.toml").write_text(
        '\ufeffpreset = "abides"\r\n[noise]\r\ncount = 7\r\n', "utf-8"
    )
    assert (
        load(tmp_path / "mine.toml").settings
        == Market("abides").changed({"noise.count": 7}).settings
    )
    EVERYTHING.save(tmp_path)
    assert output(load(tmp_path)) == output(EVERYTHING)


@pytest.mark.parametrize("time", ["10:30", "10:30:00"])
def test_a_time_of_day_needs_no_quotes(tmp_path, time):
    (tmp_path / "short.toml").write_text(f'preset = "paper"\nexchange.close = {time}')
    assert Market(tmp_path / "short.toml").settings.exchange.close == "10:30"
    assert parse_assignments([f"until={time}"]) == {"until": time}
