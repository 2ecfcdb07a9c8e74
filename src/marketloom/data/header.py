"""Tell titles, column names and data apart in the first rows of a text table."""

import re

from marketloom.core.errors import DataError
from marketloom.data.names import is_known
from marketloom.data.numbers import is_missing, is_number
from marketloom.data.series import count_of

_STAMP = re.compile(
    r"([A-Za-z]+,? )?(\d{1,4}[-/.: T年년]\d|(\d\d?[- /.]?)?[A-Za-z]{3,9}\.?[- /.]?\d{1,4}\b.*\d\d)"
)


def split_header(rows: list[list[str]], label: str) -> tuple[list[str], int, list[str]]:
    """The column names (none if there is no header), the rows above the data, and notes."""
    filled = [sum(map(bool, row)) for row in rows[:100]]
    if not any(filled):
        raise DataError(f"{label} is empty")
    values = [sum(map(_is_value, row)) for row in rows[:100]]
    usual = sorted(count for count in values if count)[len(list(filter(None, values))) // 2 :][:1]
    start = next((i for i in range(len(values)) if usual and _is_data(rows, i, usual[0])), None)
    if start is None:
        raise DataError(f"{label} has no rows of numbers; is it a table of prices?")
    # A header is about as wide as the data under it; titles and export details are narrower.
    headers = [i for i in range(start) if 2 * filled[i] >= filled[start] > 1 or filled[start] == 1]
    headers = [i for i in headers if filled[i] > 1 or filled[start] <= 2]
    if not headers:
        return [], start, [f"skipped {count_of(start, 'line')} above the data"] * bool(start)
    best = max(headers, key=lambda i: (sum(map(is_known, rows[i])), filled[i], i))
    names = list(rows[best])
    if len(set(filter(None, names))) < filled[best]:
        # pandas writes two levels of names, such as fields over tickers, on two lines.
        for other in (i for i in headers if abs(i - best) == 1 and filled[i] >= filled[best] - 1):
            names[1:] = [
                f"{a} {b}".strip() for a, b in zip(names[1:], rows[other][1:], strict=True)
            ]
    if best < start - 1 and filled[start - 1] == 1 and is_known(rows[start - 1][0]):
        names[0] = rows[start - 1][0]
        if best < start - 2 and len(set(rows[best + 1][1:])) == 1:
            names[1:] = [f"{name} {rows[best + 1][1]}" for name in rows[best][1:]]
    if any(row[-1] for row in rows[start:]) and not names[-1] and len(names) > 2:
        row = next(i for i in range(start, len(rows)) if rows[i][-1])
        if _is_value(rows[row][-1]):
            raise DataError(too_long(label, row + 1))
    skipped = sum(map(bool, filled[:start])) - 1
    return names, start, [f"skipped {count_of(skipped, 'line')} around the header"] * bool(skipped)


def too_long(label: str, row: int) -> str:
    """The message for a row whose values would land in the wrong columns."""
    return f"{label}: row {row:,} has more fields than the header; quote values that hold a comma"


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_STAMP.match(cell))


def _is_data(rows: list[list[str]], index: int, usual: int) -> bool:
    row = rows[index]
    if is_known(row[0]) or sum(map(is_known, row)) > 1:
        return False
    values = sum(map(_is_value, row))
    if values and all(_is_value(cell) or is_missing(cell) for cell in row):
        # Names may be numbers, such as strikes, under a blank corner; and a title may be a date.
        numbered = not row[0] and index + 1 < len(rows) and bool(rows[index + 1][0])
        return not numbered and not any(sum(map(is_known, r)) > 1 for r in rows[index : index + 9])
    return values >= max(1, 0.6 * usual)
