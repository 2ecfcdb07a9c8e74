"""Numbers as locales and spreadsheets write them: `1,234.5`, `1 234,5`, `$12`, `93.93M`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from marketloom.data.tables import Table

UNREADABLE = float("-inf")

_PADDING = "[% \u00a0\u202f\u2009'\u2019$€£¥₹]"
_NUMBER = re.compile(
    rf"{_PADDING}*[-+\u2212]?{_PADDING}*[.,]?[0-9]([0-9.,]|{_PADDING})*([eE][-+]?[0-9]+)?[kKMB]?"
)
_MISSING = re.compile(r"\W*|#.*|n\.?/?a\.?|nan|nat|null|none|nd|<na>|-?inf(inity)?", re.I)
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _form(decimal: str) -> str:
    point, group = _MARKS[decimal]
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}([{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return f"[-+]?({whole})([{point}][0-9]*)?([eE][-+]?[0-9]+)?[kKMB]?"


_FORMS = {decimal: re.compile(_form(decimal)) for decimal in _MARKS}


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or a marker such as `N/A`."""
    return bool(_MISSING.fullmatch(cell))


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any locale."""
    return bool(_NUMBER.fullmatch(cell))


def is_numeric(cells: list[str]) -> bool:
    """Whether the cells that are filled are mostly numbers."""
    filled = [cell for cell in cells[:60] + cells[60::20] if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def sampled(table: Table, column: int, decimal: str | None = None) -> list[float]:
    """The numbers in a column's sample, or NaN."""
    point, group = _MARKS[decimal_mark(table, column, decimal)]
    cells = (re.sub(f"{_PADDING}|[{group}]", "", cell) for cell in table.sample[column])
    numbers = (re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", c.replace(point, "."), re.I) for c in cells)
    return [float(number[0]) if number else float("nan") for number in numbers]


def decimal_mark(table: Table, column: int, given: str | None) -> str:
    """`point` or `comma`, from the column itself or else from the rest of its table."""
    if given:
        return given
    cells = table.sample[column]
    if table.types[column] != "VARCHAR":
        return "point"
    mark = shown_mark(cells) or table.decimal_mark
    doubtful = next((cell for cell in cells if "," in cell and is_number(cell)), None)
    if mark is None and doubtful:
        raise table.error(
            f"{doubtful!r} in {table.names[column]!r} could have a decimal comma or a thousands "
            "comma; pass --decimal comma or --decimal point"
        )
    return mark or "point"


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number."""
    bare = re.sub(_PADDING, "", cell).replace("\u2212", "-")
    return [mark for mark, form in _FORMS.items() if form.fullmatch(bare) and is_number(cell)]


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if ("," in cell or "." in cell) and len(marks := marks_of(cell)) == 1:
            return marks[0]
    return None


def number_sql(table: Table, column: int, given: str | None) -> str:
    """SQL for a column's numbers: NaN where missing, `UNREADABLE` where garbled."""
    cell = f"c{column}"
    if table.types[column] != "VARCHAR":
        return f"coalesce(TRY_CAST({cell} AS DOUBLE), 'nan')"
    decimal = decimal_mark(table, column, given)
    point, group = _MARKS[decimal]
    quick = f"TRY_CAST({cell} AS DOUBLE)"
    if decimal == "comma":
        table.notes.append("numbers have a decimal comma (--decimal)")
        quick = f"TRY_CAST(replace(replace({cell}, '.', 'x'), ',', '.') AS DOUBLE)"
    padding = _PADDING.replace("'", "''")
    bare = f"replace(regexp_replace({cell}, '{padding}', '', 'g'), '\u2212', '-')"
    digits = f"replace(replace({bare}, '{group}', ''), '{point}', '.')"
    for suffix, power in ("k", 3), ("K", 3), ("M", 6), ("B", 9):
        digits = f"replace({digits}, '{suffix}', 'e{power}')"
    careful = (
        f"CASE WHEN regexp_full_match({bare}, '{_form(decimal)}') "
        f"THEN TRY_CAST({digits} AS DOUBLE) WHEN regexp_matches({cell}, '\\p{{N}}') "
        f"THEN '{UNREADABLE}'::DOUBLE END"
    )
    return f"coalesce({quick}, {careful}, 'nan')"
