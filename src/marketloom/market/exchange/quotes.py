"""What everyone can see of the book. Hidden orders never show."""

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.market.exchange.queues import next_price, queue_row, side_row
from marketloom.market.exchange.records import BUY, SELL, Book


@inner(forceinline=True)
def touch(book: Book) -> tuple[int, int, bool]:
    """The best bid, the best offer, and whether there are both."""
    bids, offers = book.sides[0], book.sides[1]
    return bids.best, offers.best, bids.shares > 0 and offers.shares > 0


@inner(forceinline=True)
def shares_at(book: Book, price: int) -> int:
    return book.queues[queue_row(book, price, False)].shares


@entry()
def read_depth(book: Book, depth: np.ndarray) -> None:
    """Fill (bids then offers, level, price then shares); levels that do not exist are zero."""
    for side in (BUY, SELL):
        row = side_row(side, False)
        price, unseen = book.sides[row].best, book.sides[row].shares
        for level in range(depth.shape[1]):
            shares = shares_at(book, price) if unseen else 0
            depth[row, level, 0], depth[row, level, 1] = (price if unseen else 0), shares
            unseen -= shares
            if unseen:
                price = next_price(book, price, side, False)
