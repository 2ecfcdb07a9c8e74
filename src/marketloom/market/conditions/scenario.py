"""The `[scenario]` table: events at set times, the same on every day."""

from typing import Self

from pydantic import Field, model_validator

from marketloom.core.settings import Settings
from marketloom.market.exchange.settings import Clock


class ScenarioSettings(Settings):
    shock_time: Clock | None = Field(None, description="When value jumps.")
    shock_bp: float = Field(0.0, gt=-9000, le=20000, description="The jump; negative is a fall.")
    burst_start: Clock | None = Field(None, description="When a volatility burst starts.")
    burst_end: Clock | None = Field(None, description="When it ends; by default at the close.")
    burst_factor: float = Field(3.0, gt=0, le=100, description="What it multiplies volatility by.")
    makers_leave: Clock | None = Field(None, description="When all market makers stop quoting.")
    makers_return: Clock | None = Field(None, description="When they return; by default never.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for setting, needed in (
            ("shock_bp", "shock_time"),
            ("shock_time", "shock_bp"),
            ("burst_end", "burst_start"),
            ("makers_return", "makers_leave"),
        ):
            if getattr(self, setting) and not getattr(self, needed):
                raise ValueError(f"{setting} needs {needed}")
        return self
