"""Tell titles, column names and data apart in the first rows of a text table."""

from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from marketloom.core.errors import DataError
from marketloom.core.words import count_of
from marketloom.data.tables.cells import is_missing, is_number, is_value
from marketloom.data.tables.names import is_known, is_time

_ROWS = 100
_TALLEST_HEADER = 9

Row = list[str]


class Header(NamedTuple):
    """`names` is empty where there is no header. `preamble` counts the rows above the data."""

    names: Row
    preamble: int
    notes: list[str]


def split_header(rows: list[Row], label: str) -> Header:
    """The header of the table that begins with `rows`."""
    if not any(map(any, rows[:_ROWS])):
        raise DataError(f"{label} is empty")
    start = _first_data_row(rows[:_ROWS])
    if start is None:
        raise DataError(f"{label} has no rows of numbers; is it a table of prices?")
    names = _names(_unmerged(rows[:start]), _filled(rows[start]))
    if names:
        names = _over_their_columns(names, rows, start, label)
        skipped, where = sum(map(any, rows[:start])) - 1, "around the header"
    else:
        skipped, where = start, "above the data"
    return Header(names, start, [f"skipped {count_of(skipped, 'line')} {where}"] if skipped else [])


def too_long(label: str, row: int) -> DataError:
    """The error for a row whose values would land in the wrong columns."""
    return DataError(
        f"{label}: row {row + 1:,} has more fields than the header; quote values that hold a comma"
    )


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _known(row: Row) -> int:
    return sum(map(is_known, row))


def _first_data_row(rows: list[Row]) -> int | None:
    counts = [count for row in rows[:: len(rows) // 25 or 1] if (count := sum(map(is_value, row)))]
    usual = median_high(counts or [1])
    return next((index for index in range(len(rows)) if _is_data(rows[index:], usual)), None)


def _is_data(rows: list[Row], usual_values: int) -> bool:
    """Whether the first of `rows` is data."""
    row = rows[0]
    if is_known(row[0]) or _known(row) > 1:
        return False
    values = sum(map(is_value, row))
    if values and all(is_value(cell) or is_missing(cell) for cell in row):
        # Names may be numbers, such as strikes, under a blank corner; and a title may be a date.
        numbered = not row[0] and len(rows) > 1 and bool(rows[1][0])
        return not numbered and not any(_known(below) > 1 for below in rows[:_TALLEST_HEADER])
    return values >= max(1, 0.6 * usual_values)


def _unmerged(above: list[Row]) -> list[Row]:
    """A spreadsheet writes a name that spans several columns only over the first."""
    result = list(above)
    for index, (upper, lower) in enumerate(pairwise(above)):
        spread = [next(filter(None, upper[column::-1]), "") for column in range(len(upper))]
        spread_row = [name if under else "" for name, under in zip(spread, lower, strict=True)]
        pairs = {pair for pair in zip(spread_row, lower, strict=True) if pair[1]}
        if _known(lower) and len(set(filter(None, lower))) < _filled(lower) == len(pairs):
            result[index] = spread_row
    return result


def _names(above: list[Row], width: int) -> Row:
    """The names in the rows `above` data that fills `width` columns."""
    # A header is about as wide as the data under it; titles and export details are narrower.
    least = 0 if width == 1 else max(width / 2, 2 if width > 2 else 1)
    headers = [index for index, row in enumerate(above) if _filled(row) >= least]
    if not headers:
        return []
    best = max(headers, key=lambda index: (_known(above[index]), _filled(above[index]), index))
    names, filled = list(above[best]), _filled(above[best])
    if len(set(filter(None, names))) < filled:
        # pandas writes two levels of names, such as fields over tickers, on two lines.
        for other in (above[i] for i in headers if abs(i - best) == 1):
            if _filled(other) >= filled - 1:
                names = [
                    name if is_time(name) else f"{name} {part}".strip()
                    for name, part in zip(names, ["", *other[1:]], strict=True)
                ]
    # Under them it writes the index's name, on a line of its own.
    if best < len(above) - 1 and _filled(above[-1]) == 1 and is_known(above[-1][0]):
        names[0] = above[-1][0]
        if best < len(above) - 2 and len(set(tickers := above[best + 1][1:])) == 1:
            names[1:] = [f"{name} {tickers[0]}" for name in above[best][1:]]
    return names


def _over_their_columns(names: Row, rows: list[Row], start: int, label: str) -> Row:
    """`names`, moved along where the header has one field more or fewer than the data."""
    long = [index for index in range(start, len(rows)) if rows[index][-1]]
    # NumPy's `savetxt` starts its header with a comment sign.
    if names[0] == "#" and names[-1] and not long:
        return [*names[1:], ""]
    if not long or names[-1] or len(names) <= 2 or not is_value(rows[long[0]][-1]):
        return names
    # R's `write.table` gives the dates that name its rows no field in the header.
    dated = is_value(rows[start][0]) and not is_number(rows[start][0])
    if long[0] == start and dated and is_known(names[0]) and not is_time(names[0]):
        return ["", *names[:-1]]
    raise too_long(label, long[0])
