"""From files, frames and arrays to clean series, trading days, windows and books."""

from marketloom.core.timeline import Timeline
from marketloom.data.books import Book
from marketloom.data.days import trading_days
from marketloom.data.depth import depth_profiles, read_books
from marketloom.data.fields import holds_field, read_field
from marketloom.data.intake import kind_of, read
from marketloom.data.reading import Reading
from marketloom.data.ready import read_paths
from marketloom.data.series import Series
from marketloom.data.timeline import align, window_starts, windows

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
    "read_paths",
    "trading_days",
    "window_starts",
    "windows",
]
