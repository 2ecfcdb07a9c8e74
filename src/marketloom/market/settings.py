"""A market's settings: one table for each part of the model and each agent type."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, create_model, model_validator

from marketloom.core.errors import SettingError
from marketloom.core.hours import DAY, parse_clock
from marketloom.core.settings import Settings
from marketloom.market.agents import RESIDENTS
from marketloom.market.agents.base import AgentSettings, Scales
from marketloom.market.conditions.activity import ActivitySettings
from marketloom.market.conditions.fundamental import FundamentalSettings
from marketloom.market.conditions.scenario import ScenarioSettings
from marketloom.market.conditions.sizes import OrderSettings
from marketloom.market.exchange.settings import ExchangeSettings

PRESETS = {file.stem: file for file in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
MAX_ORDERS_PER_DAY = 50_000_000
MAX_ORDER_IN_LOTS = 10**7

_TABLES: dict[str, Any] = {
    kind.name: (kind.settings, Field(default_factory=kind.settings)) for kind in RESIDENTS
}
_AgentTables: Any = create_model("_AgentTables", __base__=Settings, **_TABLES)


class MarketSettings(_AgentTables):
    exchange: ExchangeSettings = Field(default_factory=ExchangeSettings)
    fundamental: FundamentalSettings = Field(default_factory=FundamentalSettings)
    activity: ActivitySettings = Field(default_factory=ActivitySettings)
    orders: OrderSettings = Field(default_factory=OrderSettings)
    scenario: ScenarioSettings = Field(default_factory=ScenarioSettings)

    if TYPE_CHECKING:

        def __getattr__(self, agent_type: str) -> Any: ...

    @property
    def residents(self) -> list[AgentSettings]:
        return [getattr(self, kind.name) for kind in RESIDENTS]

    @property
    def scales(self) -> Scales:
        exchange = self.exchange
        order_size = self.orders.size / exchange.lot
        return Scales(
            price=exchange.price / exchange.tick,
            lot=exchange.lot,
            seconds=exchange.hours.seconds,
            volatility=self.fundamental.volatility_bp * 1e-4,
            half_life_hours=self.fundamental.half_life_hours,
            order_size=order_size,
            daily_flow=order_size
            * self.institution.orders_per_minute
            * exchange.hours.seconds
            / 60,
        )

    def elapsed(self, name: str, clock: str) -> float:
        """Seconds of trading before a time of day, which is refused by `name` if out of hours."""
        hours, time = self.exchange.hours, parse_clock(clock)
        time -= DAY * (time > hours.close)
        if time < hours.open:
            raise SettingError(
                f"{name} {clock} is outside the hours {self.exchange.open}-{self.exchange.close}"
            )
        return float(hours.elapsed(time))

    @model_validator(mode="after")
    def _check(self) -> Self:
        seconds = self.exchange.hours.seconds
        for kind, table in zip(RESIDENTS, self.residents, strict=True):
            orders = table.count * table.wakes_per_day(seconds) * table.orders_per_wake()
            if orders > MAX_ORDERS_PER_DAY:
                raise ValueError(
                    f"{kind.name}.count {table.count:,} could send {orders:,.0f} orders a day; "
                    f"the limit is {MAX_ORDERS_PER_DAY:,}, so use fewer or slower agents"
                )
        if not 1 <= self.orders.size / self.exchange.lot <= MAX_ORDER_IN_LOTS:
            raise ValueError(
                f"orders.size {self.orders.size:g} must be from 1 to {MAX_ORDER_IN_LOTS:,} times "
                f"exchange.lot, {self.exchange.lot:g}"
            )
        times = {
            name: self.elapsed(f"scenario.{name}", value)
            for name, value in self.scenario
            if isinstance(value, str)
        }
        for start, end in (("burst_start", "burst_end"), ("makers_leave", "makers_return")):
            if end in times and times[end] <= times[start]:
                raise ValueError(f"scenario.{end} must be after scenario.{start}")
        return self


def read_settings(source: str | Path) -> MarketSettings:
    """The settings of a preset or of a TOML file, which may start from one: `preset = "paper"`."""
    file = PRESETS.get(str(source), Path(source))
    if not file.is_file():
        raise SettingError(
            f"{source} is not a model folder, a market's TOML file "
            f"or a preset ({', '.join(PRESETS)})"
        )
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingError(f"{source} is not a market's TOML file: {error}") from None
    preset = table.pop("preset", None)
    if preset is None:
        return MarketSettings.parse(table)
    if str(preset) not in PRESETS:
        raise SettingError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    return read_settings(preset).changed(table)
