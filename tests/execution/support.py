from marketloom import Market, Strategy
from marketloom.execution import trade_day
from marketloom.market import MarketSettings

PLAIN = {
    "fundamental": {"volatility_bp": 120.0},
    "orders": {"size": 500.0, "dispersion": 1.0},
    "latent": {"count": 60},
    "institution": {"count": 6},
    "dealer": {"count": 3},
}
SHORT = {"exchange.close": "10:30"}
FEES = {"exchange.maker_fee_bp": -0.2, "exchange.taker_fee_bp": 0.3}
WHEN = {"start": "09:50", "end": "10:10"}


def short(preset=None):
    """An hour of a preset or, without one, of a plain market of the equity preset's agents."""
    return Market(preset or MarketSettings.parse(PLAIN)).changed(SHORT | FEES)


def usual_size(market, orders):
    return round(orders * market.settings.orders.size)


class Scripted(Strategy):
    """Calls one function at each timer wake, in turn, and tells `log` what it hears."""

    interval = 1

    def __init__(self, *steps, log=lambda news: None):
        self.steps, self.log = list(steps), log

    def on_timer(self, desk):
        if self.steps:
            self.steps.pop(0)(desk)

    def on_fill(self, desk, fill):
        self.log((desk.time, fill))

    on_reject = on_fill


def play(*steps, **settings):
    """The fills and rejections that a script hears of, each with the time."""
    heard = []
    strategy = Scripted(*steps, log=lambda news: heard.append(news))
    trade_day(short(), strategy, start="09:50", end="09:51", **settings)
    return heard
