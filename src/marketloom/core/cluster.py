"""Where work runs: this machine's threads, or a Dask cluster. Results are the same on both."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any

from marketloom import __version__
from marketloom.core.errors import MarketloomError, SettingError
from marketloom.core.progress import log
from marketloom.core.threads import parallel_map, thread_count

CONNECT_SECONDS = 4
SECONDS_WITHOUT_WORKERS = 30


class ClusterError(MarketloomError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class Workers:
    """This machine's threads."""

    @property
    def slots(self) -> int:
        """How many items can run at once."""
        return thread_count()

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
    ) -> Iterator[Result]:
        """`function` of each item, in order, with at most `ahead` results waiting to be read."""
        items = iter(items)
        while batch := list(islice(items, ahead)):
            yield from parallel_map(function, batch)


@contextmanager
def workers(scheduler: str | None = None) -> Iterator[Workers]:
    """The workers of the Dask scheduler at this address or, without one, local threads."""
    if scheduler is None:
        yield Workers()
        return
    try:
        from distributed import Client
    except ImportError:
        raise SettingError("--scheduler needs Dask: pip install 'marketloom[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ClusterError(
            f"no Dask scheduler answers at {scheduler}; start one with `dask scheduler`, "
            "and give its address as tcp://HOST:PORT"
        ) from None
    with client:
        yield _Cluster(client, scheduler)


class _Cluster(Workers):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._await_workers()

    @property
    def slots(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
    ) -> Iterator[Result]:
        import cloudpickle

        # A task rather than scattered data, so that the scheduler can remake it if a worker dies.
        shared = self._client.submit(_unpack, cloudpickle.dumps(function), __version__, pure=False)
        tasks = (self._client.submit(_call, shared, pickle.dumps(i), pure=False) for i in items)
        waiting = deque(islice(tasks, ahead))
        while waiting:
            result = self._result(waiting.popleft())
            waiting.extend(islice(tasks, 1))
            yield result

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            while True:
                try:
                    return future.result(timeout=CONNECT_SECONDS)
                except TimeoutError:
                    self._await_workers()
        except ImportError as error:
            raise ClusterError(f"a Dask worker lacks a package ({error}); install it") from None
        except KilledWorker:
            raise ClusterError("one task killed several Dask workers; see their logs") from None
        except (CancelledError, CommClosedError):
            raise self._lost() from None

    def _await_workers(self) -> None:
        for second in range(SECONDS_WITHOUT_WORKERS):
            try:
                if self._client.nthreads():
                    return
            except (OSError, RuntimeError, AttributeError):
                raise self._lost() from None
            if not second:
                log.info("Waiting for a Dask worker to join.")
            time.sleep(1)
        raise ClusterError(
            f"the Dask scheduler has no workers; start some with `dask worker {self._address}`"
        )

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the Dask scheduler at {self._address}; restart it and run again")


def _unpack(function: bytes, version: str) -> Any:
    if version != __version__:
        raise ClusterError(f"a Dask worker has marketloom {__version__}; install {version} on it")
    return pickle.loads(function)


def _call(function: Callable[[Any], Any], item: bytes) -> Any:
    return function(pickle.loads(item))
