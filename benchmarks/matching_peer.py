"""bourse's side of `benchmarks.matching`, which runs this under another Python."""

import io
import json
import sys
import time

import bourse
import numpy as np


def timed(batches):
    book, seconds, stepping = bourse.core.StepEnvNumpy(0, 0, 1, 10**9), 0.0, 0.0
    for batch in batches:
        start = time.process_time()
        book.submit_instructions(batch)
        handed = time.process_time()
        book.step()
        seconds += time.process_time() - start
        stepping += time.process_time() - handed
    return seconds, stepping, len(book.get_trades())


if __name__ == "__main__":
    batches = list(zip(*np.load(io.BytesIO(sys.stdin.buffer.read())).values(), strict=True))
    print(json.dumps(min(timed(batches) for _ in range(3))))
