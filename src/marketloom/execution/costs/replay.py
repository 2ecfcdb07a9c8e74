"""A recorded day's visible book, asked for prices after the fact. Asking changes nothing."""

import numpy as np

from marketloom.compiled import entry, inner
from marketloom.market import Day
from marketloom.market.exchange.records import HIDDEN, Change


class Replay:
    """Reads whichever day was last run on an engine that is recording."""

    def __init__(self, day: Day) -> None:
        self.day = day
        tally = day.world.book.tally[0]
        self._lowest = int(tally["lowest_price"])
        self._opening = round(float(day.world.clock["opening_price"][0]))
        self._ladders = np.zeros((2, tally["band"]), np.int64)

    def prices(self, times: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mid just before each time, and the mean price of a market order of each size.

        Sizes are signed lots and prices ticks. Past a side's last level, distance grows as the
        square root of the shares taken. While a side is empty the last trade stands in for the
        mid and for that side's best price, and the other side for its shape.
        """
        book, order = self.day.world.book, np.argsort(times, kind="stable")
        changes, answers = book.changes[: book.tally["changes"][0]], np.empty((2, len(times)))
        last = self._opening - self._lowest
        _answer(
            changes, book.orders, self._ladders, self._lowest, last, order, times, sizes, answers
        )
        return answers[0] + self._lowest, np.maximum(answers[1] + self._lowest, 0)


@entry()
def _answer(
    changes: np.ndarray,
    orders: np.ndarray,
    ladders: np.ndarray,
    lowest: int,
    last: int,
    questions: np.ndarray,
    times: np.ndarray,
    sizes: np.ndarray,
    answers: np.ndarray,
) -> None:
    # `bid` and `ask` are bounds that only a question tightens, which keeps the replay short.
    bid, ask, bids, asks = 0, ladders.shape[1] - 1, 0, 0
    low, high, row = ask, bid, 0
    for question in questions:
        while row < len(changes) and changes[row].time < times[question]:
            change = changes[row]
            order, row = orders[change.order], row + 1
            price, buys = order.price - lowest, order.side > 0
            last = price if change.kind >= Change.EXECUTED.value else last
            size = change.size if change.kind == Change.ADDED.value else -change.size
            size *= order.flags & HIDDEN == 0
            ladders[np.uint64(not buys), np.uint64(price)] += size
            bids, asks = bids + size * buys, asks + size * (not buys)
            bid, ask = max(bid, price if buys else 0), min(ask, ask if buys else price)
            low, high = min(low, price), max(high, price)
        while bids and not ladders[0, bid]:
            bid -= 1
        while asks and not ladders[1, ask]:
            ask += 1
        mid = (bid + ask) / 2 if bids and asks else float(last)
        size, depth = sizes[question], 0.0
        if size and asks and (size > 0 or not bids):
            depth = _depth_swept(ladders[1], ask, 1, abs(size), asks)
        elif size and bids:
            depth = _depth_swept(ladders[0], bid, -1, abs(size), bids)
        best = ask if size > 0 and asks else bid if size < 0 and bids else mid
        answers[0, question], answers[1, question] = mid, best + np.sign(size) * depth
    for price in range(low, high + 1):
        ladders[0, price] = ladders[1, price] = 0


@inner()
def _depth_swept(ladder: np.ndarray, best: int, step: int, size: int, shown: int) -> float:
    """How many ticks behind the best price a market order fills, on average."""
    total, taken, levels = 0.0, 0, 0
    while taken < min(size, shown):
        here = min(ladder[best + step * levels], size - taken)
        total, taken, levels = total + here * float(levels), taken + here, levels + 1
    if size > shown:
        total += levels * shown * ((size / shown) ** 1.5 - 1) / 1.5
    return total / size
