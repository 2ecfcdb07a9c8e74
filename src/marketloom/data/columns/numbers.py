"""Numbers as locales and spreadsheets write them: `1,234.5`, `1 234,5`, `$12`, `93.93M`."""

import re

import numpy as np

from marketloom.data.tables import Table
from marketloom.data.tables.cells import (
    MARKS,
    MINUS,
    PADDING,
    bare,
    is_number,
    number_form,
    shown_mark,
)
from marketloom.data.tables.table import quoted

UNREADABLE = float("-inf")

_SUFFIXES = {"k": "e3", "K": "e3", "M": "e6", "B": "e9"}
_PLAIN = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?", re.I)


def decimal_mark(table: Table, column: int, given: str | None) -> str:
    """`point` or `comma`, from the column itself or else from the rest of its table."""
    if table.types[column] != "VARCHAR":
        return "point"
    cells = table.sample[column]
    if mark := given or shown_mark(cells) or table.decimal_mark:
        return mark
    if doubtful := next((cell for cell in cells if "," in cell and is_number(cell)), None):
        raise table.error(
            f"{doubtful!r} in {table.names[column]!r} could have a decimal comma or a thousands "
            "comma; pass --decimal comma or --decimal point"
        )
    return "point"


def sampled(table: Table, column: int, decimal: str | None = None) -> np.ndarray:
    """The numbers in a column's sample, or NaN."""
    point, group = MARKS[decimal_mark(table, column, decimal)]
    cells = (bare(cell).replace(group, "").replace(point, ".") for cell in table.sample[column])
    return np.array([float(cell) if _PLAIN.fullmatch(cell) else np.nan for cell in cells])


def is_decorated(table: Table, column: int, given: str | None) -> bool:
    """Whether any of a column's first numbers has padding, a thousands mark or a suffix."""
    group = MARKS[decimal_mark(table, column, given)][1]
    text = "\n".join(cell for cell in table.sample[column] if len(cell) > 1)
    return bool(re.search(f"[{PADDING}{MINUS}{group}]|[0-9][kKMB]", text))


def number_sql(table: Table, column: int, given: str | None, *, decorated: bool) -> str:
    """SQL for a column's numbers: NaN where missing, `UNREADABLE` where garbled.

    Decorated numbers are unreadable too unless they are expected, since their SQL is slow to plan.
    """
    cell = f"c{column}"
    if table.types[column] != "VARCHAR":
        return f"coalesce(TRY_CAST({cell} AS DOUBLE), 'nan')"
    decimal = decimal_mark(table, column, given)
    plain = cell
    if decimal == "comma":
        table.notes.append("numbers have a decimal comma (--decimal)")
        plain = f"replace(replace({cell}, '.', 'x'), ',', '.')"
    cases = f"WHEN regexp_matches({cell}, '[0-9]') THEN '{UNREADABLE}'::DOUBLE"
    if decorated:
        digits = _digits_sql(cell, decimal)
        for suffix, exponent in _SUFFIXES.items():
            digits = f"replace({digits}, '{suffix}', '{exponent}')"
        unpadded = f"translate({cell}, {quoted(MINUS + PADDING)}, '-')"
        cases = (
            f"WHEN regexp_full_match({unpadded}, '{number_form(decimal)}') "
            f"THEN TRY_CAST({digits} AS DOUBLE) {cases}"
        )
    return f"coalesce(TRY_CAST({plain} AS DOUBLE), CASE {cases} END, 'nan')"


def time_number_sql(table: Table, column: int, given: str | None) -> str:
    """SQL for the numbers in a column of times, which have no suffixes: NULL where unreadable."""
    plain = f"TRY_CAST(c{column} AS DOUBLE)"
    if table.types[column] != "VARCHAR":
        return plain
    decimal = decimal_mark(table, column, given)
    grouped = f"TRY_CAST({_digits_sql(f'c{column}', decimal)} AS DOUBLE)"
    return grouped if decimal == "comma" else f"coalesce({plain}, {grouped})"


def _digits_sql(cell: str, decimal: str) -> str:
    point, group = MARKS[decimal]
    return f"translate({cell}, {quoted(point + MINUS + group + PADDING)}, '.-')"
