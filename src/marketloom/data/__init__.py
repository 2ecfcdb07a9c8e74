"""From files, frames and arrays to clean series, trading days, windows and books.

tables    open a file or a frame, and find its header
columns   find what its columns mean, and parse their cells
layouts   turn its rows into series, books or paths
cleaning  sort, join and correct series
clocks    find a market's zone and hours
cutting   cut series and books into `Paths`
"""

from marketloom.core.timeline import Timeline
from marketloom.data.book import Book
from marketloom.data.cutting.align import align
from marketloom.data.cutting.days import trading_days
from marketloom.data.cutting.depth import depth_profiles
from marketloom.data.cutting.fields import holds_field, read_field
from marketloom.data.cutting.windows import window_starts, windows
from marketloom.data.matrix import read_matrix
from marketloom.data.options import Reading
from marketloom.data.readers import kind_of, read, read_books, read_paths
from marketloom.data.series import Series

__all__ = [
    "Book",
    "Reading",
    "Series",
    "Timeline",
    "align",
    "depth_profiles",
    "holds_field",
    "kind_of",
    "read",
    "read_books",
    "read_field",
    "read_matrix",
    "read_paths",
    "trading_days",
    "window_starts",
    "windows",
]
