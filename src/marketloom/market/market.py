"""The agent-based market as a model: settings in, trading days out."""

import reprlib
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
lazy import tomli_w

from marketloom.core.checks import check_sample
from marketloom.core.days import TradingDays, dates_of
from marketloom.core.errors import SettingError
from marketloom.core.folder import Saved, write_model
from marketloom.core.model import Model
from marketloom.core.notebook import table_html
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map, thread_count
from marketloom.market import estimates
from marketloom.market.conditions.driver import Driver
from marketloom.market.day import Day
from marketloom.market.engine.bars import CHANNELS
from marketloom.market.settings import PRESETS, MarketSettings, read_settings
lazy from marketloom.market.tape import Tape

_spare = threading.local()
_MOST_SPARE_ORDERS = 2**21


class Market:
    """An order book with its agents. Each day opens afresh at `exchange.price`.

    Args:
        source: a preset's name (`paper`, `abides`, `equity`), a TOML file or checked settings.
    """

    def __init__(self, source: str | Path | MarketSettings = "equity") -> None:
        self.settings = source if isinstance(source, MarketSettings) else read_settings(source)
        self.preset = source if isinstance(source, str) and source in PRESETS else None
        self.driver: Driver | None = None

    def __repr__(self) -> str:
        counts = [f"{t.count:,} {name}" for name, t in self.settings if getattr(t, "count", 0)]
        return f"Market({self.settings.exchange.symbol!r}: {', '.join(counts) or 'no agents'})"

    def _repr_html_(self) -> str:
        plain, own = MarketSettings(), self.settings
        names = [name for name in own.names() if own.get(name) != plain.get(name)]
        columns = {
            "setting": names,
            "value": [reprlib.repr(own.get(name)) for name in names],
            "meaning": [own.describe(name) for name in names],
        }
        return table_html(repr(self), columns, notes=["The other settings have their defaults."])

    def changed(self, changes: Mapping[str, Any]) -> Market:
        """A copy with settings changed by name, such as `{"noise.count": 2000}`."""
        market = Market(self.settings.changed(changes))
        market.preset, market.driver = self.preset, self.driver
        return market

    def driven_by(self, source: Model | Paths) -> Market:
        """A copy whose fundamental follows a model's paths, or given paths in turn."""
        market = self.changed({})
        market.driver = Driver(source)
        return market

    def listed_like(self, days: TradingDays) -> Market:
        """A copy with the symbol, price level, tick, hours and bars of real days."""
        return self.changed(estimates.listing(self.settings, days))

    def starting_point(self, days: TradingDays) -> tuple[Market, dict[str, tuple[float, float]]]:
        """A copy with direct estimates from real days, and ranges to search around them."""
        changes, ranges = estimates.starting_point(self.settings, days)
        return self.changed(changes), ranges

    def sample(self, n: int, *, seed: int = 0, start: int = 0) -> Paths:
        """The bars of days `start` to `start + n - 1`, dated on successive weekdays."""
        exchange = self.settings.exchange
        times = exchange.hours.bar_ends(exchange.bar_seconds)
        check_sample(n, seed, start, len(times) * len(CHANNELS))
        values = np.empty((n, len(times), len(CHANNELS)))
        engines = threading.local()

        def run(rows: np.ndarray) -> None:
            day = engines.day = getattr(engines, "day", None) or Day(self)
            with _spare_logs(day):
                for row in rows:
                    day.open(start + row, seed=seed).advance()
                    day.check_alive()
                    values[row] = day.bars()

        parallel_map(run, np.array_split(np.arange(n), min(n, 16 * thread_count())))
        return Paths(values, times, CHANNELS, dates_of(start + np.arange(n)))

    def columns_of(self, days: Paths, start: int = 0) -> dict[str, np.ndarray]:
        """Sampled days as a table of bars."""
        table = days.columns(start)
        table["trades"] = table["trades"].astype(np.int64)
        if self.settings.exchange.lot % 1 == 0:
            table["volume"] = table["volume"].astype(np.int64)
        return {name: table[name] for name in ("time", *CHANNELS) if name != "depth"}

    def tape(self, day: int = 0, *, seed: int = 0) -> Tape:
        """Every order, trade and quote of one day."""
        engine = Day(self, recording=True).open(day, seed=seed)
        engine.advance()
        engine.check_alive()
        return Tape(engine)

    def save(self, folder: Path) -> None:
        """Write the model into a folder, with a `market.toml` to read or to start from."""
        if self.driver:
            raise SettingError("a driven market cannot be saved; save it before `driven_by`")
        tables = self.settings.model_dump(mode="json", exclude_none=True)
        (folder / "market.toml").write_text(tomli_w.dumps(tables), encoding="utf-8")
        write_model(folder, Saved("market", {"preset": self.preset, "tables": tables}, {}))


def restore(saved: Saved, folder: Path) -> Market:
    """The market that `Market.save` wrote."""
    market = Market(MarketSettings.parse(saved.settings["tables"]))
    if market.settings != read_settings(folder / "market.toml"):
        raise ValueError(
            f"market.toml is not as saved; to use an edited one, give {folder / 'market.toml'} "
            "as the model"
        )
    market.preset = saved.settings["preset"]
    return market


@contextmanager
def _spare_logs(day: Day) -> Iterator[None]:
    """Lend a day this thread's logs of orders and trades.

    A calibration samples a few days from each of many markets, and fresh memory for each would
    cost a fifth of its time.
    """
    day.logs = getattr(_spare, "logs", {})
    yield
    if len(day.logs["orders"]) <= _MOST_SPARE_ORDERS:
        _spare.logs = day.logs
