"""A field as a table with a row for each time and position."""

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.core.words import listed
from marketloom.data.columns.rows import all_rows
from marketloom.data.columns.time_columns import find_timing
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import NO_STAMP
from marketloom.data.tables import Table
from marketloom.data.tables.cells import is_numeric

_POSITIONS = (
    *("position", "x", "space", "level", "moneyness", "logmoneyness", "strike", "delta", "k"),
    *("tenor", "maturity", "expiry", "term"),
)
_VALUES = ("value", "u", "impliedvolatility", "impliedvol", "iv", "volatility", "vol")


def fits(table: Table, reading: Reading) -> bool:
    named = None not in (table.find(*_POSITIONS), table.find(*_VALUES))
    return named or "position" in reading.column


def read(table: Table, reading: Reading) -> list[Paths]:
    """The table's field, with a path for each run."""
    timing = find_timing(table, reading)
    run, step = table.find("path", "run", "sample"), table.find("step")
    if timing is None and step is not None:
        timing = find_timing(table, reading, [step])
    if timing is None:
        raise table.error("a field needs a time column; name it with --column time=NAME")
    position, value = _columns(table, reading, [*timing.columns, run, step])
    rows = all_rows(table, reading, timing, [position, value], [] if run is None else [run])
    runs = np.zeros(len(rows.stamps), int) if run is None else rows.texts[run].codes
    order, positions = _on_grid(
        table, runs, rows.stamps, rows.numbers[position], rows.numbers[value]
    )
    values = rows.numbers[value][order]
    channels = Grid.at(positions, table.names[value] if table.headed else "value").channels
    dates, times = timing.dates_and_times(rows.stamps[order[..., 0]])
    if len(values) > 1:
        return [Paths(values, times, channels, dates)]
    note = f"read {table.names[value]!r} at {len(positions)} positions of {table.names[position]!r}"
    return [Timeline(values, times[0], channels, dates, notes=(*table.notes, note))]


def _columns(table: Table, reading: Reading, taken: list[int | None]) -> tuple[int, int]:
    """The columns of position and value: as given, by name, or the only ones left, in order."""
    position, value = (
        table.column(reading.column[role]) if role in reading.column else table.find(*names)
        for role, names in (("position", _POSITIONS), ("value", _VALUES))
    )
    left = table.numeric_columns(besides=[*taken, position, value])
    if len(left) == (position is None) + (value is None):
        value = left.pop() if value is None else value
        position = left.pop() if position is None else position
    if position is None or value is None:
        raise table.error(
            f"a field needs order books, or columns of time, position and value, and this has "
            f"{listed(table.names, 8)}; name them with --column position=NAME --column value=NAME"
        )
    if not is_numeric(table.sample[position]):
        raise table.error(f"positions must be numbers, but {table.names[position]!r} holds text")
    return position, value


def _on_grid(
    table: Table, runs: np.ndarray, stamps: np.ndarray, places: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(run, time, position) rows and the positions, if every time has every position once."""
    lacking = np.array([stamps == NO_STAMP, np.isnan(places), np.isnan(values)])
    filled = np.flatnonzero(~lacking.all(axis=0))

    def refuse(row: int, problem: str) -> DataError:
        return table.error(f"{table.row_text(filled[row])} {problem}")

    if (faulty := lacking[:, filled].sum(axis=0) > 0).any():
        raise refuse(
            int(faulty.argmax()), "lacks its time, position or value; a grid must be complete"
        )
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
    return filled[order].reshape(len(lengths), -1, len(positions)), positions


LAYOUT = Layout("field", fits, read)
