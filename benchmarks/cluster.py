"""One calibration on two local threads, and on two Dask workers over loopback.

python -m benchmarks.cluster
"""

import os
import time

import marketloom
from benchmarks.loopback import loopback_cluster
from marketloom.core.cluster import Workers, workers
from marketloom.jobs.demo import RANGES, hidden_parameters, simulated_days

EMPTY_TASKS = 200


def timed(**options):
    days = simulated_days(hidden_parameters(0), 64, 0)
    began = time.perf_counter()
    result = marketloom.calibrate(days, market="paper", vary=RANGES, **options)
    return result, time.perf_counter() - began


def serial_seconds():
    """The time that one thread spends outside `map`, which no cluster can share, and in all."""
    inside, plain = [], Workers.map

    def watched(self, function, items, ahead=None):
        began = time.perf_counter()
        results = list(plain(self, function, items, ahead))
        inside.append(time.perf_counter() - began)
        return iter(results)

    Workers.map, os.environ["MARKETLOOM_THREADS"] = watched, "1"
    _, seconds = timed()
    Workers.map, os.environ["MARKETLOOM_THREADS"] = plain, "2"
    return seconds - sum(inside), seconds


def main():
    timed(budget=200)
    serial, alone = serial_seconds()
    local, threaded = timed()
    with loopback_cluster(2) as (address, _):
        timed(budget=200, scheduler=address)
        remote, clustered = timed(scheduler=address)
        with workers(address) as pool:
            began = time.perf_counter()
            list(pool.map(abs, range(EMPTY_TASKS)))
            task = (time.perf_counter() - began) / EMPTY_TASKS
    print(f"one thread {alone:.1f} s, of which {serial:.1f} s cannot be shared")
    print(f"two threads {threaded:.1f} s, two workers {clustered:.1f} s")
    print(f"{local['search']['candidates']} candidates; an empty task costs {1e3 * task:.1f} ms")
    differing = [key for key in local if local[key] != remote[key]]
    print(f"the results differ in: {differing}" if differing else "the results are the same")


if __name__ == "__main__":
    main()
