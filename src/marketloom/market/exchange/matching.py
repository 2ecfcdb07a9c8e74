"""The matching rules.

Better prices trade first; at one price visible orders precede hidden ones, then earlier orders
later ones. A trade prints at the resting order's price. An order that would trade with its own
account cancels that resting order and carries on.
"""

from marketloom.compiled import inner
from marketloom.market.exchange.queues import (
    join_queue,
    next_price,
    note_change,
    queue_row,
    shrink,
    side_row,
)
from marketloom.market.exchange.records import (
    ALL_OR_NONE,
    BUY,
    IMMEDIATE,
    MARKET,
    MAX_ORDER_SIZE,
    NO_ASK,
    NO_BID,
    POST_ONLY,
    Book,
    Change,
    Request,
    Status,
)


@inner(forceinline=True)
def new_order(book: Book, owner: int, side: int, price: int, size: int, flags: int) -> int:
    """Write an order that has yet to reach the exchange, and give its id."""
    tally = book.tally[0]
    tally.orders += 1
    order = book.orders[tally.orders]
    if flags & MARKET:
        price = NO_ASK if side == BUY else NO_BID
    order.price = min(max(price, NO_BID + (flags & MARKET)), NO_ASK - 1)
    order.owner, order.side, order.flags = owner, side, flags
    order.size = order.remaining = size
    order.status = Status.SENT.value
    return tally.orders


@inner(forceinline=True)
def handle(book: Book, now: int, request: int, subject: int, amount: int) -> None:
    """Carry out one request.

    `subject` is an order, or the account of `CANCEL_ALL`. `amount` is the shares that `REDUCE`
    takes off, or the earlier order that `REPLACE` cancels in favour of `subject`.
    """
    if request == Request.CANCEL_ALL.value:
        cancel_all(book, now, subject)
        return
    if request != Request.SUBMIT.value:
        target = amount if request == Request.REPLACE.value else subject
        size = amount if request == Request.REDUCE.value else MAX_ORDER_SIZE
        found = _reduce(book, now, target, size, Status.CANCELLED.value)
        if request != Request.REPLACE.value:
            return
        if not found:
            order = book.orders[subject]
            order.arrived, order.status, order.remaining = now, Status.NOTHING_TO_REPLACE.value, 0
            return
    _submit(book, now, subject)


@inner(forceinline=True)
def cancel_all(book: Book, now: int, owner: int) -> None:
    """Cancel every resting order of an account."""
    account = book.accounts[owner]
    order_id, account.latest_order = account.latest_order, 0
    while order_id:
        _reduce(book, now, order_id, MAX_ORDER_SIZE, Status.CANCELLED.value)
        order_id = book.orders[order_id].owners_previous


@inner(forceinline=True)
def _reduce(book: Book, now: int, order_id: int, size: int, status_if_gone: int) -> bool:
    order = book.orders[order_id]
    if order.status != Status.RESTING.value or size <= 0:
        return False
    size = min(size, order.remaining)
    kind = Change.DELETED.value if size == order.remaining else Change.REDUCED.value
    note_change(book, now, kind, order_id, size)
    shrink(book, now, order_id, size, status_if_gone)
    book.tally[0].cancels += 1
    return True


@inner(forceinline=True)
def _submit(book: Book, now: int, order_id: int) -> None:
    order, tally = book.orders[order_id], book.tally[0]
    order.arrived = now
    price, hidden = _best_against(book, order.side)
    crosses = order.side * (order.price - price) >= 0
    if not 0 < order.size <= MAX_ORDER_SIZE:
        order.status = Status.BAD_SIZE.value
    elif not (0 <= order.price - tally.lowest_price < tally.band or order.flags & MARKET):
        order.status = Status.OUTSIDE_PRICE_BAND.value
    elif order.flags & POST_ONLY and crosses:
        order.status = Status.WOULD_TRADE.value
    elif order.flags & ALL_OR_NONE and _available(book, order_id) < order.size:
        order.status = Status.CANCELLED.value
    else:
        while crosses:
            _match(book, now, order_id, book.queues[queue_row(book, price, hidden)].first, hidden)
            if order.remaining == 0:
                order.status = Status.FILLED.value
                return
            price, hidden = _best_against(book, order.side)
            crosses = order.side * (order.price - price) >= 0
        if not order.flags & IMMEDIATE:
            join_queue(book, now, order_id)
            return
        order.status = Status.CANCELLED.value
    order.remaining = 0


@inner(forceinline=True)
def _best_against(book: Book, side: int) -> tuple[int, bool]:
    lit, dark = book.sides[side_row(-side, False)].best, book.sides[side_row(-side, True)].best
    hidden = side * (lit - dark) > 0
    return (dark if hidden else lit), hidden


@inner(forceinline=True)
def _match(book: Book, now: int, taker_id: int, maker_id: int, hidden: bool) -> None:
    taker, maker, tally = book.orders[taker_id], book.orders[maker_id], book.tally[0]
    if maker.owner == taker.owner:
        _reduce(book, now, maker_id, MAX_ORDER_SIZE, Status.SELF_TRADE.value)
        return
    size = min(taker.remaining, maker.remaining)
    taker.remaining -= size
    shrink(book, now, maker_id, size, Status.FILLED.value)
    note_change(book, now, Change.EXECUTED.value + hidden, maker_id, size)

    trade = book.trades[tally.trades]
    trade.time, trade.size, trade.price, trade.side = now, size, maker.price, taker.side
    trade.maker, trade.taker = maker_id, taker_id
    tally.trades += 1

    taking, making = book.accounts[taker.owner], book.accounts[maker.owner]
    value = size * maker.price
    taking.position += taker.side * size
    making.position -= taker.side * size
    taking.cash -= taker.side * value
    making.cash += taker.side * value
    taking.taken += value
    making.made += value
    tally.interrupted |= taking.interrupts | making.interrupts


@inner()
def _available(book: Book, order_id: int) -> int:
    """Other accounts' shares within an order's price, counted until they would fill it."""
    order, found = book.orders[order_id], 0
    for hidden in (False, True):
        side = book.sides[side_row(-order.side, hidden)]
        price, unseen = side.best, side.shares
        while unseen and found < order.size and order.side * (order.price - price) >= 0:
            resting_id = book.queues[queue_row(book, price, hidden)].first
            while resting_id:
                resting = book.orders[resting_id]
                found += resting.remaining * (resting.owner != order.owner)
                unseen -= resting.remaining
                resting_id = resting.behind
            if unseen:
                price = next_price(book, price, -order.side, hidden)
    return found
