"""Progress of long work: a bar on a terminal or in a notebook, otherwise a few log lines."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Protocol

log = logging.getLogger("marketloom")

_SECONDS_BETWEEN_LINES = 10


class Advance(Protocol):
    def __call__(self, steps: int = 1, note: str = "") -> None:
        """Count finished steps; `note` is shown beside the bar."""


@contextmanager
def progress(description: str, total: int) -> Iterator[Advance]:
    """Show the progress of `total` steps."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TextColumn

    console = Console(stderr=True)
    # In a notebook, Rich draws with ipywidgets and warns without it.
    live = find_spec("ipywidgets") is not None if console.is_jupyter else console.is_terminal
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(escape(description), total=total, note="")
    last_line = time.monotonic()

    def advance(steps: int = 1, note: str = "") -> None:
        nonlocal last_line
        bar.update(task, advance=steps, note=note)
        if not live and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %.0f%% %s", description, bar.tasks[0].percentage, note)

    if live:
        with bar:
            yield advance
    else:
        yield advance
