"""Matching alone: run a stream of instructions through a book, with no agents and no latency."""

import numpy as np

from marketloom.compiled import entry
from marketloom.market.exchange.matching import handle, new_order
from marketloom.market.exchange.records import Book, Request, has_room, record, with_room

# `order` is the order to cancel, reduce or replace. New orders get the ids 1, 2, 3 and so on.
INSTRUCTION = record(
    time="i8", size="i8", price="i4", order="u4", owner="u4", request="u1", side="i1", flags="u1"
)


def process(book: Book, instructions: np.ndarray) -> Book:
    """The book after these instructions, which are trusted to name real accounts and orders."""
    while not _process(book, instructions):
        book = with_room(book, len(instructions))
    return book


@entry()
def _process(book: Book, instructions: np.ndarray) -> bool:
    if not has_room(book, len(instructions)):
        return False
    for row in instructions:
        subject, amount = int(np.int64(row.order)), row.size
        if row.request == Request.SUBMIT.value or row.request == Request.REPLACE.value:
            amount = subject
            subject = new_order(book, row.owner, row.side, row.price, row.size, row.flags)
        elif row.request == Request.CANCEL_ALL.value:
            subject = int(np.int64(row.owner))
        handle(book, row.time, row.request, subject, amount)
    return True
