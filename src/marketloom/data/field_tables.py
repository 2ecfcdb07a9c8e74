"""A field as a table with a row for each time and position."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.data.fetch import fetch
from marketloom.data.layout import column_named
from marketloom.data.names import plain
from marketloom.data.numbers import is_numeric
from marketloom.data.reading import Reading
from marketloom.data.series import NO_STAMP, SECOND, listed
from marketloom.data.stamps import find_timing
from marketloom.data.tables import Table

_POSITIONS = (
    *("position", "x", "space", "level", "moneyness", "logmoneyness", "strike", "delta", "k"),
    *("tenor", "maturity", "expiry", "term"),
)
_VALUES = ("value", "u", "impliedvolatility", "impliedvol", "iv", "volatility", "vol")


def names_field(table: Table, reading: Reading) -> bool:
    """Whether the options or the columns' names say that a table holds a field."""
    named = all(_named(table, names) is not None for names in (_POSITIONS, _VALUES))
    return named or "position" in reading.column


def _named(table: Table, names: tuple[str, ...]) -> int | None:
    own = [plain(name) for name in table.names]
    return next((own.index(name) for name in names if name in own), None)


def _columns(table: Table, reading: Reading, taken: set[int | None]) -> tuple[int, int]:
    """The columns of position and value: as given, by name, or the only ones left, in order."""
    position, value = (
        column_named(table, reading.column[role])
        if role in reading.column
        else _named(table, names)
        for role, names in (("position", _POSITIONS), ("value", _VALUES))
    )
    left = [
        column
        for column, name in enumerate(table.names)
        if name and column not in {*taken, position, value} and is_numeric(table.sample[column])
    ]
    if len(left) == (position is None) + (value is None):
        value = left.pop() if value is None else value
        position = left.pop() if position is None else position
    if position is None or value is None:
        raise table.error(
            f"a field needs order books, or columns of time, position and value, and this has "
            f"{listed(table.names, 8)}; name them with --column position=NAME --column value=NAME"
        )
    return position, value


def field_of(table: Table, reading: Reading) -> Paths:
    """The table's field, refused by row unless every time has every position once."""
    given = [column_named(table, n) for r, n in reading.column.items() if r in ("time", "date")]
    timing, run = find_timing(table, reading, given), _named(table, ("path", "run", "sample"))
    if timing is None and (step := _named(table, ("step",))) is not None:
        timing = find_timing(table, reading, [step])
    if timing is None:
        raise table.error("a field needs a time column; name it with --column time=NAME")
    position, value = _columns(table, reading, {*timing.columns, run, _named(table, ("step",))})
    if not is_numeric(table.sample[position]):
        raise table.error(f"positions must be numbers, but {table.names[position]!r} holds text")
    (rows,) = fetch(table, reading, timing, [position, value], [] if run is None else [run])
    stamps, places, values = rows.stamps, rows.numbers[position], rows.numbers[value]
    runs = np.zeros(len(stamps), int) if run is None else rows.texts[run][0]
    lacking = np.array([stamps == NO_STAMP, np.isnan(places), np.isnan(values)])
    filled = np.flatnonzero(~lacking.all(axis=0))

    def refuse(row: int, problem: str) -> DataError:
        return table.error(f"row {table.preamble + filled[row] + 1:,} {problem}")

    if (faulty := lacking[:, filled].sum(axis=0) > 0).any():
        raise refuse(faulty.argmax(), "lacks its time, position or value; a grid must be complete")
    # Positions that were computed may differ in their last bits from one time to the next.
    distinct, columns = np.unique(places[filled], return_inverse=True)
    positions, merged = np.unique([float(f"{x:.10g}") for x in distinct], return_inverse=True)
    columns, stamps, runs = merged[columns], stamps[filled], runs[filled]
    order = np.lexsort((columns, stamps, runs))
    opens = np.append(True, (np.diff(stamps[order]) != 0) | (np.diff(runs[order]) != 0))
    if (repeats := ~opens[1:] & (np.diff(columns[order]) == 0)).any():
        raise refuse(
            order[1:][repeats].min(),
            "repeats a time and position; keep one curve, or tell runs apart in a column `path`",
        )
    counts = np.diff(np.flatnonzero(opens), append=len(order))
    if (short := counts < len(positions)).any():
        raise refuse(
            order[opens][short.argmax()],
            f"is at a time with {counts[short][0]:,} of the {len(positions):,} positions; "
            "every time needs them all. Is the file cut short?",
        )
    lengths = np.unique(runs[order[opens]], return_counts=True)[1]
    if lengths.min() != lengths.max():
        raise table.error(f"its paths have {lengths.min()} to {lengths.max()} times; give them one")
    order = order.reshape(len(lengths), -1, len(positions))
    stamps, values = stamps[order[..., 0]], values[filled][order]
    channels = Grid.at(positions, table.names[value] if table.headed else "value").channels
    dates = None if timing.clock == "steps" else stamps[:, 0].copy().view("M8[us]")
    times = (stamps if dates is None else stamps - stamps[:, :1]) / SECOND
    if len(values) > 1:
        return Paths(values, times, channels, dates)
    note = f"read {table.names[value]!r} at {len(positions)} positions of {table.names[position]!r}"
    return Timeline(values, times[0], channels, dates, notes=(*table.notes, note))


def joined_fields(parts: list[Paths], labels: str) -> Paths:
    """Files that follow each other in time as one path; otherwise each as its own paths."""
    if len({part.dates is None for part in parts}) == 1 and all(len(p) == 1 for p in parts):
        dates = [part.dates[0] for part in parts if part.dates is not None]
        offsets = [(date - min(dates)) / np.timedelta64(1, "s") for date in dates]
        clocks = [p.times + at for p, at in zip(parts, offsets or [0] * len(parts), strict=True)]
        order = np.argsort([clock[0] for clock in clocks])
        times = np.concatenate([clocks[n] for n in order])
        if (np.diff(times) > 0).all():
            values = np.hstack([parts[n].values for n in order])
            return replace(parts[order[0]], values=values, times=times)
    if len({part.values.shape[1] for part in parts}) > 1:
        raise DataError(f"{labels} overlap in time, but as separate runs they differ in length")
    return Paths.concatenate(parts)
