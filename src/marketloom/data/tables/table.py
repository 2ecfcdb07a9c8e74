"""An open table: its names, its first cells, and the SQL for the rest."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection as Cursor

from marketloom.core.errors import DataError
from marketloom.core.words import listed
from marketloom.data.tables.cells import is_numeric, shown_mark
from marketloom.data.tables.header import split_header
from marketloom.data.tables.names import is_row_number, plain
from marketloom.data.tables.sources import Source

SAMPLE_ROWS = 600


@dataclass
class Table:
    """A table whose columns are called c0, c1, ... in SQL, so that no name reaches a query.

    Attributes:
        relation: SQL for all the rows, of which the first `preamble` are titles and headers.
        names: the header, or 1, 2, 3, ... where the table is not `headed`.
        types: each column's SQL type.
        sample: the first cells of each column, as text.
        rows: about how many rows there are.
        limit: how many of them to read, if not all.
        ragged: whether one more column follows the named ones, to catch rows that are too long.
        zones: the time zone of each column whose type carries one.
        notes: what was chosen in reading it, in plain words.
    """

    source: Source
    cursor: Cursor
    relation: str
    names: list[str]
    types: list[str]
    sample: list[list[str]]
    rows: int
    limit: int | None = None
    preamble: int = 0
    headed: bool = True
    ragged: bool = False
    zones: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_text(cls, source: Source, cursor: Cursor, relation: str, rows: list[list[str]]) -> Table:
        """A table of text, whose header is somewhere in its first `rows`."""
        header, width = split_header(rows, source.label), len(rows[0])
        return cls(
            source,
            cursor,
            relation,
            names=header.names or [str(column + 1) for column in range(width)],
            types=["VARCHAR"] * width,
            sample=by_column(rows[header.preamble :]),
            rows=len(rows),
            preamble=header.preamble,
            headed=bool(header.names),
            notes=header.notes,
        )

    @cached_property
    def decimal_mark(self) -> str | None:
        """`point` or `comma`, if any of the first cells settles it."""
        return shown_mark(cell for cells in self.sample for cell in cells[:100])

    def renamed(self, names: list[str]) -> Table:
        """The same table under another header. A column without a name is not read."""
        return replace(self, names=names, headed=True, notes=list(self.notes))

    def find(self, *names: str) -> int | None:
        """The column with the first of these `plain` names that the table has."""
        own = [plain(name) for name in self.names]
        return next((own.index(name) for name in names if name in own), None)

    def has(self, *names: str) -> bool:
        """Whether there is a column for each of these `plain` names."""
        return set(names) <= set(map(plain, self.names))

    def column(self, name: str) -> int:
        """The column that the user named."""
        column = self.names.index(name) if name in self.names else self.find(plain(name))
        if column is None:
            raise self.error(f"no column {name!r}; the columns are {listed(self.names, 12)}")
        return column

    def numeric_columns(self, besides: Iterable[int | None] = ()) -> list[int]:
        """The columns that hold numbers, other than row numbers."""
        taken = set(besides)
        return [
            column
            for column, (name, cells) in enumerate(zip(self.names, self.sample, strict=True))
            if column not in taken
            and not self.types[column].startswith(("TIME", "DATE"))
            and (not is_row_number(name, cells) if self.headed else any(cells))
            and is_numeric(cells)
        ]

    def cell(self, column: int, row: int) -> str:
        """One cell as the source has it; `row` counts from the first after the header."""
        query = (
            f"SELECT c{column}::VARCHAR FROM {self.relation} LIMIT 1 OFFSET {self.preamble + row}"
        )
        return (self.cursor.execute(query).fetchall()[0][0] or "")[:60]

    def row_text(self, row: int) -> str:
        """A row as the user counts it, for a message."""
        return f"row {self.preamble + row + 1:,}"

    def error(self, problem: str) -> DataError:
        """An error that names this table's source."""
        return DataError(f"{self.source.label}: {problem}")


def quoted(text: str) -> str:
    """An SQL string."""
    return "'" + text.replace("'", "''") + "'"


def quoted_path(file: Path) -> str:
    """An SQL string that matches only this file."""
    return quoted(glob.escape(str(file.absolute())))


def first_rows(cursor: Cursor, relation: str, width: int) -> list[list[str]]:
    """The first rows of the first `width` columns, as text."""
    columns = ", ".join(f"c{column}::VARCHAR" for column in range(width))
    rows = cursor.execute(f"SELECT {columns} FROM {relation} LIMIT {SAMPLE_ROWS}").fetchall()
    return [[cell.strip() if cell else "" for cell in row] for row in rows]


def by_column(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*rows, strict=True)]
