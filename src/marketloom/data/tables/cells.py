"""What a cell of text looks like: missing, a number in some locale, or a date."""

import re
from collections.abc import Iterable

# Spaces, apostrophes and signs that may stand around or inside a number.
PADDING = "% \u00a0\u202f\u2009'\u2019$€£¥₹"
MINUS = "\N{MINUS SIGN}"
# For each decimal mark: its character, and the one that then groups thousands.
MARKS = {"point": (".", ","), "comma": (",", ".")}

_PAD = f"[{PADDING}]"
_NUMBER = re.compile(
    rf"{_PAD}*[-+{MINUS}]?{_PAD}*[.,]?[0-9][0-9.,{PADDING}]*([eE][-+]?[0-9]+)?[kKMB]?"
)
_MISSING = re.compile(r"\W*|#.*|n\.?/?a\.?|nan|nat|null|none|nd|<na>|-?inf(inity)?", re.I)
_STAMP = re.compile(
    r"([A-Za-z]+,? )?(\d{1,4}[-/.: T年년]\d|(\d\d?[- /.]?)?[A-Za-z]{3,9}\.?[- /.]?\d{1,4}\b.*\d\d)"
    r"|[A-Z][a-z]{2}[- ]\d\d(\d\d)?$"
)
_BARE = str.maketrans(MINUS, "-", PADDING)


def number_form(decimal: str) -> str:
    """The pattern of a number with this decimal mark and no padding."""
    point, group = MARKS[decimal]
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}([{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return f"[-+]?({whole})([{point}][0-9]*)?([eE][-+]?[0-9]+)?[kKMB]?"


_FORMS = {decimal: re.compile(number_form(decimal)) for decimal in MARKS}


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or a marker such as `N/A`."""
    return not cell[:1].isdigit() and bool(_MISSING.fullmatch(cell))


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any locale."""
    return bool(_NUMBER.fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time, rather than a name."""
    return bool(_NUMBER.fullmatch(cell) or _STAMP.match(cell))


def is_numeric(cells: list[str]) -> bool:
    """Whether the cells that are filled are mostly numbers."""
    filled = [cell for cell in cells[:20] + cells[20::20] if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def bare(cell: str) -> str:
    """A number without its padding."""
    return cell.translate(_BARE)


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number."""
    return [mark for mark, form in _FORMS.items() if is_number(cell) and form.fullmatch(bare(cell))]


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if ("," in cell or "." in cell) and len(marks := marks_of(cell)) == 1:
            return marks[0]
    return None
