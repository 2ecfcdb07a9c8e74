"""The `[exchange]` table: what is traded, when, and at what fees."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from marketloom.core.hours import DAY, Hours, format_clock, parse_clock
from marketloom.core.settings import Settings

MAX_PRICE_IN_TICKS = 10**7

# A number, or an array of them.
Amount = Any
# TOML reads a time without quotes as a `datetime.time`.
Clock = Annotated[str, BeforeValidator(lambda time: format_clock(parse_clock(str(time))))]


class ExchangeSettings(Settings):
    symbol: str = Field(
        "SIM", description="The name of what is traded; it also keys the random draws."
    )
    price: float = Field(100.0, gt=0, description="The price at which each day opens.")
    tick: float = Field(0.01, ge=1e-12, description="The smallest step in price.")
    lot: float = Field(1.0, ge=1e-12, description="The smallest quantity, in shares.")
    open: Clock = Field("09:30", description="The open; if after the close, the evening before.")
    close: Clock = Field("16:00", description="The close.")
    breaks: tuple[tuple[Clock, Clock], ...] = Field((), description="Pauses, each start and end.")
    bar_seconds: int = Field(60, ge=1, le=DAY, description="The length of a bar.")
    maker_fee_bp: float = Field(
        0.0, ge=-100, le=100, description="The fee for a resting order; negative is a rebate."
    )
    taker_fee_bp: float = Field(0.0, ge=-100, le=100, description="The fee for taking liquidity.")

    @cached_property
    def hours(self) -> Hours:
        close = parse_clock(self.close)

        def before_close(text: str) -> float:
            return parse_clock(text) - DAY * (parse_clock(text) >= close)

        breaks = tuple((before_close(start), before_close(end)) for start, end in self.breaks)
        return Hours(before_close(self.open), close, breaks)

    def in_currency(self, ticks: Amount) -> Amount:
        return _times(ticks, self.tick)

    def in_shares(self, lots: Amount) -> Amount:
        return lots * int(self.lot) if self.lot % 1 == 0 else _times(lots, self.lot)

    def fees(self, made: Amount, taken: Amount) -> Amount:
        """What is owed, less rebates, on values traded by resting and by taking; in their unit."""
        return 1e-4 * (made * self.maker_fee_bp + taken * self.taker_fee_bp)

    def fee_rate(self, passive: Amount) -> Amount:
        """The share of a fill's value that is owed."""
        return self.fees(passive, 1 - passive)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= self.price / self.tick <= MAX_PRICE_IN_TICKS:
            raise ValueError(
                f"price {self.price:g} must be from 2 to {MAX_PRICE_IN_TICKS:,} times "
                f"the tick, {self.tick:g}"
            )
        hours = self.hours
        edges = [hours.open, *(edge for pause in hours.breaks for edge in pause), hours.close]
        if any(earlier >= later for earlier, later in pairwise(edges)):
            raise ValueError("breaks must lie in order between the open and the close")
        if self.bar_seconds > hours.seconds:
            raise ValueError(f"bar_seconds {self.bar_seconds} is longer than the session")
        return self


def _times(count: Amount, unit: float) -> Amount:
    # Dividing by 100 gives the float nearest to a price in cents; multiplying by 0.01 may not.
    return count * unit if unit >= 1 else count / float(f"{1 / unit:.15g}")
