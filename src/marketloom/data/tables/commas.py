"""Commas that belong to numbers, in a file that was split at them.

With no header to go by, a sniffer prefers commas: `172,25;172,36` becomes three columns, and a
single column of `172,25` becomes two.
"""

import re

from marketloom.core.errors import DataError
from marketloom.data.tables.cells import is_missing, is_number, marks_of

_ROWS = 100
_STAMPED = re.compile(r"\d{8,},")


def true_separator(rows: list[list[str]], decimal: str | None, label: str) -> str:
    """The separator of a file whose first `rows` were split at commas."""
    lines = [line for row in rows if (line := ",".join(row).rstrip(","))]
    body = [line for line in lines[len(lines) // 2 :][:_ROWS] if not is_missing(line)]
    if not any("," in line for line in body) or all(map(_STAMPED.match, body)):
        return ","
    for separator in ";\t|":
        cells = (cell.strip() for line in body for cell in line.split(separator))
        if all(separator in line for line in body) and all(map(_is_whole_cell, cells)):
            return separator
    if not all(map(is_number, body)):
        return ","
    marks = set.intersection(*(set(marks_of(line)) for line in body))
    names = [line for line in lines[: len(lines) // 2 or 1] if not is_number(line)]
    names = [line for line in names if not is_missing(line)]
    if not marks or any("," in line for line in names):
        return ","
    if names or decimal in marks:
        return ";"
    raise DataError(
        f"{label}: {next(line for line in body if ',' in line)!r} could be one number or several; "
        f"pass --decimal {min(marks)} if it is one, or else add a line that names the columns"
    )


def _is_whole_cell(cell: str) -> bool:
    return "," not in cell or (is_number(cell) and not cell.endswith(","))
