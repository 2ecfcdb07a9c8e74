"""One instrument's rows, as every reader returns them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
lazy import pandas as pd

from marketloom.core.hours import DAY, Hours, format_clock
from marketloom.core.notebook import shown_rows, table_html
from marketloom.core.timeline import usual_step
from marketloom.core.words import count_of

SECOND = 1_000_000
WHOLE_DAY = DAY * SECOND
NO_STAMP = np.iinfo(np.int64).min

Kind = Literal["bars", "ticks", "quotes", "book"]
Clock = Literal["utc", "naive", "steps"]
Edge = Literal["start", "end"]


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """Rows of one instrument, in time order.

    Attributes:
        kind: `bars` (any regular series), `ticks`, `quotes` or `book`.
        stamps: int64 microseconds since 1970, or millionths of a step where the clock is `steps`.
        clock: `utc`, `naive` (as written, in an unstated zone) or `steps` (no dates).
        columns: `close` or `mid`, and those of `open`, `volume`, `trades`, `spread` and `depth`
            that are known.
        price_column: the data's own name for the price.
        offsets: the seconds from UTC at which each stamp was written, where the data says.
        edge: whether stamps `start` or `end` their bars, where the data says.
        labels: each row's label, where a label column was named.
        hours: the trading hours, where the file states them.
        simulated: whether the rows are a simulated market's bars, which need no cleaning.
        merged: rows that were merged, to save memory, into one for each `merged_seconds`.
        dropped: how many rows were left out, for each reason.
        choices: what was chosen or changed, in plain words.
    """

    name: str
    kind: Kind
    stamps: np.ndarray
    clock: Clock
    columns: dict[str, np.ndarray]
    price_column: str
    sources: tuple[str, ...]
    offsets: np.ndarray | None = None
    edge: Edge | None = None
    labels: np.ndarray | None = None
    hours: Hours | None = None
    simulated: bool = False
    merged: int = 0
    merged_seconds: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    choices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.stamps)

    def __repr__(self) -> str:
        span = f", {self.stamp_text(0)} to {self.stamp_text(-1)}" if len(self) else ""
        rows = f"{count_of(len(self), 'row')} of {self.kind}"
        return f"Series({self.name!r}, {rows}{span}: {list(self.columns)})"

    def _repr_html_(self) -> str:
        rows = shown_rows(len(self))
        columns = {"time": np.array(list(map(self.stamp_text, rows))), **self.take(rows).columns}
        title = f"{self.name}: {count_of(len(self), 'row')} of {self.kind}"
        return table_html(title, columns, rows, self.notes)

    def to_frame(self) -> pd.DataFrame:
        """The rows as a pandas frame, indexed by `times`."""
        frame = pd.DataFrame(self.columns, pd.Index(self.times, name="time"))
        frame = frame if self.labels is None else frame.assign(label=self.labels)
        return frame.tz_localize("UTC") if self.clock == "utc" else frame

    @property
    def times(self) -> np.ndarray:
        """The stamps as datetime64, or as step numbers where there are no dates."""
        return self.stamps / SECOND if self.clock == "steps" else self.stamps.view("M8[us]")

    @property
    def written(self) -> np.ndarray:
        """The stamps on the clock that the file wrote them in."""
        if self.offsets is None:
            return self.stamps
        return self.stamps + self.offsets.astype(np.int64) * SECOND

    @property
    def price_channel(self) -> str:
        """The key of `columns` that holds the price."""
        return "mid" if self.kind in ("quotes", "book") else "close"

    @property
    def prices(self) -> np.ndarray:
        """Trade prices, or mids for quotes and books."""
        return self.columns[self.price_channel]

    @cached_property
    def interval(self) -> float | None:
        """Seconds from one bar to the next; None for ticks, quotes, books and single rows."""
        return step_seconds(self.stamps) if self.kind == "bars" else None

    @property
    def intraday(self) -> bool:
        """Whether there are dates, and several rows to a day."""
        return self.clock != "steps" and (self.kind != "bars" or (self.interval or DAY) <= DAY / 2)

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything that was chosen, changed or dropped, in plain words."""
        drops = (f"dropped {count_of(n, 'row')}: {why}" for why, n in self.dropped.items())
        return (*self.choices, *drops)

    def noted(self, *choices: str) -> Series:
        """The same rows with more notes."""
        return replace(self, choices=tuple(dict.fromkeys((*self.choices, *choices))))

    def take(self, rows: slice | np.ndarray) -> Series:
        """The rows picked by a slice, a mask or indices."""
        return replace(
            self,
            stamps=self.stamps[rows],
            columns={name: values[rows] for name, values in self.columns.items()},
            offsets=None if self.offsets is None else self.offsets[rows],
            labels=None if self.labels is None else self.labels[rows],
        )

    def without(self, rows: np.ndarray, reason: str) -> Series:
        """All but the rows in a mask, which are counted as dropped."""
        count = int(np.count_nonzero(rows))
        if not count:
            return self
        return replace(self.take(~rows), dropped=self.dropped + Counter({reason: count}))

    def stamp_text(self, row: int) -> str:
        """One row's time, as its file gave it."""
        if self.clock == "steps":
            return f"{self.stamps[row] / SECOND:.12g}"
        one = self.take(np.array([row]))
        text = str(one.written.view("M8[us]")[0]).replace("T", " ").removesuffix(".000000")
        if self.clock == "naive":
            return text if self.intraday else text.removesuffix(" 00:00:00")
        offset = int(one.written[0] - one.stamps[0]) // SECOND
        return f"{text}{'-' if offset < 0 else '+'}{format_clock(abs(offset))}"


def concatenate(parts: Sequence[Series]) -> Series:
    """The rows of `parts`, one after another, with the columns that they all have."""
    first = parts[0]
    if len(parts) == 1:
        return first
    shared = [name for name in first.columns if all(name in part.columns for part in parts)]
    lost = {name for part in parts for name in part.columns} - {*shared, "adjusted", "open"}
    labels = [part.labels for part in parts if part.labels is not None]
    offsets = None
    if any(part.offsets is not None for part in parts):
        offsets = np.concatenate([(part.written - part.stamps) // SECOND for part in parts])
    return replace(
        first,
        offsets=offsets,
        stamps=np.concatenate([part.stamps for part in parts]),
        columns={name: np.concatenate([part.columns[name] for part in parts]) for name in shared},
        labels=np.concatenate(labels) if len(labels) == len(parts) else None,
        sources=tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        merged=sum(part.merged for part in parts),
        merged_seconds=max(part.merged_seconds for part in parts),
        dropped=sum((part.dropped for part in parts), Counter()),
    ).noted(
        *(choice for part in parts for choice in part.choices),
        *(f"left out {name}, which only some of the files have" for name in sorted(lost)),
    )


def step_seconds(stamps: np.ndarray) -> float | None:
    """The shortest step between stamps that is common, in seconds."""
    step = usual_step(stamps)
    return step and step / SECOND
