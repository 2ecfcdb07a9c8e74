"""What the user says about their data, where the files cannot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from marketloom.core.errors import SettingError
from marketloom.core.hours import DAY, Hours, parse_clock

ROLES = (
    *("time", "date", "symbol", "label", "close", "volume", "trades"),
    *("bid", "ask", "bid_size", "ask_size", "mid", "spread", "depth"),
    *("position", "value"),
)
_CHOICES = {
    "dates": ("day-first", "month-first"),
    "decimal": ("point", "comma"),
    "stamps": ("start", "end"),
    "encoding": ("utf-8", "utf-16", "latin-1"),
}


@dataclass(frozen=True)
class Reading:
    """Reading options. Whatever is left out is inferred, and the choice is noted.

    Attributes:
        price: the column, or columns, to take as prices.
        symbol: keep only these series, in this order.
        name: read all the files as this one symbol.
        column: the column for a role, such as `{"volume": "Qty"}`. Without a header, columns
            are named 1, 2, 3 and so on.
        sheet: the workbook's sheet.
        dates: `day-first` or `month-first`.
        decimal: `point` or `comma`.
        encoding: `utf-8`, `utf-16` or `latin-1`.
        zone: the exchange's time zone, such as `America/New_York`.
        stamp_zone: the time zone of stamps that carry none, where it is not the exchange's.
        stamps: whether a stamp marks its bar's `start` or `end`.
        hours: trading hours in exchange time, as `09:30-16:00` or `09:30-12:00,13:00-16:00`.
        window: the part of each day that is compared, as `10:00-15:58`.
        bar_seconds: the length of the bars to build.
        tick: the price step.
        raw: keep bad ticks, splits and short or thin days as they are.
    """

    price: Sequence[str] = ()
    symbol: Sequence[str] = ()
    name: str | None = None
    column: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    zone: str | None = None
    stamp_zone: str | None = None
    stamps: str | None = None
    hours: str | Hours | None = None
    window: str | tuple[float, float] | None = None
    bar_seconds: float | None = None
    tick: float | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        for name in ("price", "symbol"):
            value = getattr(self, name) or ()
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise SettingError(f"--{name} must be {' or '.join(choices)}, not {value!r}")
        for role in self.column.keys() - set(ROLES):
            raise SettingError(f"--column has no role {role!r}; the roles are {', '.join(ROLES)}")
        _check_zone("--zone", self.zone)
        _check_zone("--stamp-zone", self.stamp_zone)
        seconds = self.bar_seconds
        if seconds is not None and not (1 <= seconds <= DAY and seconds == int(seconds)):
            raise SettingError(f"--bar-seconds must be a whole number, 1 to {DAY}, not {seconds}")
        if self.tick is not None and not 0 < self.tick < float("inf"):
            raise SettingError(f"--tick must be above zero, not {self.tick}")
        self.given_hours()
        self.given_window()

    def given_hours(self) -> Hours | None:
        """`hours`, parsed."""
        return parse_spans("--hours", self.hours) if isinstance(self.hours, str) else self.hours

    def given_window(self) -> tuple[float, float] | None:
        """`window`, in seconds after midnight."""
        if not isinstance(self.window, str):
            return self.window
        span = parse_spans("--window", self.window)
        return span.open, span.close


def _check_zone(option: str, zone: str | None) -> None:
    try:
        if zone is not None:
            ZoneInfo(zone)
    except KeyError, ValueError, OSError:
        raise SettingError(
            f"{option} {zone!r} is not a time zone; give a name such as America/New_York or UTC"
        ) from None


def parse_spans(option: str, text: str) -> Hours:
    """Hours such as `09:30-12:00,13:00-16:00`. `option` names them in a message."""
    spans = [span.split("-") for span in text.replace(" ", "").split(",")]
    if any(len(span) != 2 for span in spans):
        raise SettingError(f"{option} takes HH:MM-HH:MM, not {text!r}")
    edges = [parse_clock(edge) for span in spans for edge in span]
    for index in reversed(range(len(edges) - 1)):
        if edges[index] >= edges[index + 1]:
            edges[index] -= DAY
    if edges != sorted(edges) or edges[-1] - edges[0] > DAY:
        raise SettingError(f"{option} {text!r} must run forwards, over at most 24 hours")
    return Hours(edges[0], edges[-1], tuple(zip(edges[1:-1:2], edges[2:-1:2], strict=True)))
