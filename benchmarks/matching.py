"""Matching alone, against the Rust order book of the `bourse` package, on one stream of orders.

bourse takes batches of limit orders and cancellations, and shuffles each batch, so the stream is
cut into batches whose cancellations name orders of earlier ones. Our time includes storing the
orders. bourse stores them when it is handed a batch, so it is timed with and without that.
"""

import argparse
import io
import json
import subprocess
import time
from pathlib import Path

import numpy as np

from marketloom.market.exchange.batch import INSTRUCTION, process
from marketloom.market.exchange.records import BUY, SELL, Request, new_book

PRICE, TRADERS, CANCELLED_SHARE = 10_000, 1000, 0.4


def stream(batches, size):
    rng, orders = np.random.default_rng(0), 0
    for _ in range(batches):
        rows = np.zeros(size, INSTRUCTION)
        cancels = rng.random(size) < CANCELLED_SHARE * (orders > 0)
        rows["request"] = np.where(cancels, Request.CANCEL, Request.SUBMIT)
        rows["order"] = cancels * rng.integers(max(orders - size, 0) + 1, max(orders, 1) + 1, size)
        rows["side"] = rng.choice([BUY, SELL], size)
        rows["price"] = PRICE - rows["side"] * np.rint(rng.normal(4, 6, size))
        rows["size"], rows["owner"] = rng.integers(1, 200, size), rng.integers(TRADERS, size=size)
        orders += size - cancels.sum()
        yield rows


def ours(batches):
    book, start = new_book(PRICE, TRADERS), time.process_time()
    for rows in batches:
        book = process(book, rows)
    return time.process_time() - start, book.tally["trades"][0]


def theirs(batches, python):
    """The seconds with and without storing the orders, and the trades."""
    rows, inputs = np.stack(batches), io.BytesIO()
    kinds, *details = (rows[f].astype(np.uint32) for f in ("request", "size", "owner", "price"))
    ids = np.maximum(rows["order"], 1).astype(np.uint64) - 1
    np.savez(inputs, kinds + 1, rows["side"] == BUY, *details, ids)
    command = [python, Path(__file__).with_name("matching_peer.py")]
    return json.loads(subprocess.check_output(command, input=inputs.getvalue()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="one that has bourse, whose wheels stop at Python 3.12")
    python = parser.parse_args().python
    for count, size in ((40, 1000), (1000, 1000), (20, 50_000)):
        batches = list(stream(count, size))
        we, our_trades = min(ours(batches) for _ in range(3))
        they, stepping, their_trades = theirs(batches, python)
        print(
            f"{count} batches of {size:,}: {count * size / we / 1e6:.0f} million a second "
            f"({our_trades:,} trades), bourse {count * size / they / 1e6:.1f} "
            f"({their_trades:,} trades): {they / we:.1f} times, "
            f"or {stepping / we:.1f} times its step alone"
        )
