"""The one thread pool. Compiled code releases the GIL, so threads use every core."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from marketloom.core.errors import SettingError

_NAME = "marketloom-worker"


def thread_count() -> int:
    """`MARKETLOOM_THREADS`, or else the cores that this process may use."""
    setting = os.environ.get("MARKETLOOM_THREADS")
    if not setting:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise SettingError(f"MARKETLOOM_THREADS must be a whole number from 1, not {setting!r}")
    return int(setting)


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """`function` of each item, in order. A call from inside the pool runs in place."""
    items, threads = list(items), thread_count()
    if threads == 1 or len(items) < 2 or threading.current_thread().name.startswith(_NAME):
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix=_NAME)
