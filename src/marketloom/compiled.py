"""The two Numba decorators that all compiled code uses."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event

from marketloom.core.progress import log

# Counting references to arrays passed between functions can triple a loop's time. Turning it off
# forbids allocation, so Python makes every array.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def inner[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile a function that only compiled code calls."""
    wrappers: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**(_OPTIONS | wrappers | options))


def entry[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile a function that Python calls, and cache it on disk."""

    def compile_entry(function: Function) -> Function:
        # Numba notices edits to an entry's own file only. Its cache files take the function's
        # name, so a name with a hash of the whole package also notices edits to the callees.
        here = Path(__file__).parent
        package = here / Path(inspect.getfile(function)).relative_to(here).parts[0]
        function.__qualname__ += f"_{_source_hash(package)}"
        return cast(Function, numba.njit(cache=True, **(_OPTIONS | options))(function))

    return compile_entry


@cache
def _source_hash(package: Path) -> str:
    sources = [Path(__file__), *sorted(package.rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]


@cache
def _announce(package: str) -> None:
    log.info("Compiling the %s code for this machine (first run only).", package)


class _Announcer(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        root, _, rest = (compilation.data["dispatcher"].py_func.__module__ or "").partition(".")
        if root == "marketloom":
            _announce(rest.partition(".")[0])

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
