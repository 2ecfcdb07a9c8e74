"""What a layout is."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from marketloom.core.paths import Paths
from marketloom.data.book import Book
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Source, Table

Content = Literal["prices", "book", "paths", "field"]


class Layout(NamedTuple):
    """One way of laying data out in a table.

    Attributes:
        holds: `prices` are read as `Series`, a `book` as `Book`s, and the others as `Paths`.
        fits: whether a table has this layout, judged by its names and first cells.
        read: the table's content, in file order and not yet cleaned.
        paired: for a layout of two files, gives one of each two the other as its `partner`.
    """

    holds: Content
    fits: Callable[[Table, Reading], bool]
    read: Callable[[Table, Reading], Sequence[Series | Book | Paths]]
    paired: Callable[[list[Source]], list[Source]] = list
