"""Sample order books on a regular clock."""

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.core.hours import DAY
from marketloom.core.timeline import Timeline
from marketloom.core.words import listed
from marketloom.data.book import Book
from marketloom.data.series import SECOND

MAX_PROFILE_VALUES = 500_000_000
_CLOSURE = 1800 * SECOND


def depth_profiles(books: list[Book], seconds: float = 1.0, levels: int | None = None) -> Timeline:
    """The last sound book at every multiple of `seconds`, for one symbol's books.

    The channels run up the price axis, `bid_10` ... `bid_1`, `ask_1` ... `ask_10`, and hold sizes;
    `mid` and `spread` follow. Halts and pauses of over half an hour are not sampled.
    """
    names = sorted({book.name for book in books})
    if len(names) != 1:
        raise DataError(
            f"depth profiles take one symbol, not {listed(names)}; choose with --symbol"
        )
    deepest = min(book.bid_sizes.shape[1] for book in books)
    levels = deepest if levels is None else levels
    if not 1 <= levels <= deepest:
        raise SettingError(f"levels must be from 1 to the book's {deepest}, not {levels}")
    if not 1e-6 <= seconds <= DAY:
        raise SettingError(f"books are sampled every 0.000001 to {DAY} seconds, not {seconds}")
    step = round(seconds * SECOND)
    size = sum(int(np.ptp(book.stamps)) // step for book in books) * 2 * levels
    if size > MAX_PROFILE_VALUES:
        raise SettingError(
            f"a book every {seconds:g} s makes {size:,} values, past the limit of "
            f"{MAX_PROFILE_VALUES:,}; sample less often"
        )
    stamps, values = map(
        np.concatenate, zip(*(_sample(b, step, levels) for b in books), strict=True)
    )
    stamps, first = np.unique(stamps, return_index=True)
    if len(stamps) < 2:
        raise DataError(f"{books[0].source} has under two sound books {seconds:g} s apart")
    numbers = range(1, levels + 1)
    channels = (
        *(f"bid_{n}" for n in numbers[::-1]),
        *(f"ask_{n}" for n in numbers),
        "mid",
        "spread",
    )
    notes = dict.fromkeys(note for book in books for note in (*book.notes, *book.fault_notes()))
    times, dates = (stamps - stamps[0]) / SECOND, stamps[:1].view("M8[us]")
    return Timeline(values[None, first], times, channels, dates, notes=tuple(notes))


def _sample(book: Book, step: int, levels: int) -> tuple[np.ndarray, np.ndarray]:
    clock = np.arange(-(-book.stamps[0] // step) * step, book.stamps[-1] + 1, step)
    events = np.searchsorted(book.stamps, clock, side="right") - 1
    rows = np.maximum.accumulate(np.where(book.sound, np.arange(len(book)), -1))[events]
    live = (rows >= 0) & (np.diff(book.stamps, append=book.stamps[-1])[events] <= _CLOSURE)
    if book.halted is not None:
        live &= ~book.halted[events]
    rows = rows[live]
    bid, ask = book.bid_prices[rows, :1], book.ask_prices[rows, :1]
    sizes = [book.bid_sizes[rows, :levels][:, ::-1], book.ask_sizes[rows, :levels]]
    return clock[live], np.hstack([*sizes, (bid + ask) / 2, ask - bid])
