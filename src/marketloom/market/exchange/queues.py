"""The queues of resting orders: a linked list for each price, and a bitmap of those in use."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from marketloom.compiled import inner
from marketloom.market.exchange.records import BUY, HIDDEN, NO_ASK, NO_BID, Book, Change, Status

_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


@inner(forceinline=True)
def side_row(side: int, hidden: bool) -> int:
    """The row of `Book.sides`."""
    return 2 * hidden + (side != BUY)


@inner(forceinline=True)
def queue_row(book: Book, price: int, hidden: bool) -> np.uint64:
    """The row of `Book.queues`. Unsigned indices spare Numba a test for negative ones."""
    tally = book.tally[0]
    return np.uint64(price - tally.lowest_price + hidden * tally.band)


@inner(forceinline=True)
def next_price(book: Book, price: int, side: int, hidden: bool) -> int:
    """The nearest price in use behind `price` on this side. The caller knows there is one."""
    start = np.int64(queue_row(book, price, hidden))
    word, bit = start >> 6, np.uint64(start & 63)
    if side == BUY:
        bits = book.occupied[word] & ~(_ALL << bit)
        while not bits:
            word -= 1
            bits = book.occupied[word]
        return int(price + word * 64 + 63 - np.int64(leading_zeros(bits)) - start)
    bits = book.occupied[word] & (_ALL << bit << _ONE)
    while not bits:
        word += 1
        bits = book.occupied[word]
    return int(price + word * 64 + np.int64(trailing_zeros(bits)) - start)


@inner(forceinline=True)
def note_change(book: Book, now: int, kind: int, order_id: int, size: int) -> None:
    tally = book.tally[0]
    if tally.recording:
        change = book.changes[tally.changes]
        change.time, change.kind, change.order, change.size = now, kind, order_id, size
        tally.changes += 1


@inner(forceinline=True)
def join_queue(book: Book, now: int, order_id: int) -> None:
    """Rest an order behind all others at its price."""
    order = book.orders[order_id]
    hidden = order.flags & HIDDEN != 0
    row = queue_row(book, order.price, hidden)
    queue, side = book.queues[row], book.sides[side_row(order.side, hidden)]
    order.ahead, order.behind, order.status = queue.last, 0, Status.RESTING.value
    book.orders[queue.last].behind = order_id
    queue.first = queue.first if queue.first else np.uint32(order_id)
    queue.last = order_id
    queue.shares += order.remaining
    book.occupied[row >> np.uint64(6)] |= _ONE << (row & np.uint64(63))
    if side.shares == 0:
        side.longest_empty = max(side.longest_empty, now - side.emptied)
    side.shares += order.remaining
    side.best = order.side * max(order.side * side.best, order.side * order.price)
    account = book.accounts[order.owner]
    order.owners_previous, account.latest_order = account.latest_order, order_id
    book.tally[0].resting += 1
    note_change(book, now, Change.ADDED.value, order_id, order.remaining)


@inner(forceinline=True)
def shrink(book: Book, now: int, order_id: int, size: int, status_if_gone: int) -> None:
    """Take shares off a resting order, and the order off the book if none are left."""
    order = book.orders[order_id]
    hidden = order.flags & HIDDEN != 0
    row = queue_row(book, order.price, hidden)
    queue, side = book.queues[row], book.sides[side_row(order.side, hidden)]
    order.remaining -= size
    queue.shares -= size
    side.shares -= size
    if order.remaining:
        return
    order.status = status_if_gone
    book.tally[0].resting -= 1
    ahead, behind = order.ahead, order.behind
    book.orders[ahead].behind, book.orders[behind].ahead = behind, ahead
    queue.first = queue.first if ahead else behind
    queue.last = queue.last if behind else ahead
    if queue.shares:
        return
    book.occupied[row >> np.uint64(6)] &= ~(_ONE << (row & np.uint64(63)))
    if side.shares == 0:
        side.best, side.emptied = (NO_BID if order.side == BUY else NO_ASK), now
    elif order.price == side.best:
        side.best = next_price(book, order.price, order.side, hidden)


@inner()
def clear(book: Book) -> None:
    """Empty the book for another day, touching only the queues in use."""
    for word in range(len(book.occupied)):
        if book.occupied[word]:
            book.occupied[word] = 0
            for row in range(64 * word, 64 * word + 64):
                queue = book.queues[row]
                queue.shares = queue.first = queue.last = 0
    for row in range(4):
        side = book.sides[row]
        side.best = NO_ASK if row % 2 else NO_BID
        side.shares = side.emptied = side.longest_empty = 0
    for account in book.accounts:
        account.position = account.cash = account.made = account.taken = account.latest_order = 0
    tally = book.tally[0]
    tally.orders = tally.resting = tally.cancels = tally.trades = tally.changes = 0
