"""Draw new trading days or paths from a model."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from marketloom.core.checks import check_seed, check_whole
from marketloom.core.cluster import workers
from marketloom.core.errors import SettingError
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.core.tables import Columns, write_table
from marketloom.jobs.load import load
from marketloom.neural.device import resolve
lazy from marketloom.data import Reading, align, read_field
lazy from marketloom.neural.spde import NeuralSPDE

MAX_VALUES_IN_A_FILE = 10**10
MAX_VALUES_IN_A_FRAME = 5 * 10**8
_VALUES_IN_A_PIECE = 250_000


def simulate(
    model: str | Path | Model,
    n: int,
    out: str | Path | None = None,
    *,
    seed: int = 0,
    changes: Mapping[str, Any] | None = None,
    given: Any = None,
    fundamental: Any = None,
    reading: Reading | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame | None:
    """Draw `n` days of a market, or `n` paths of any other model.

    Args:
        out: a `.csv` or `.parquet` file to stream them to; without one they are returned.
        changes: settings to change, by name.
        given: recent data for a path model to continue from.
        fundamental: a path model, or prices, for a market's value to follow.
        reading: how to read `given` or `fundamental`.
        device: `auto`, `cpu` or `cuda`, for a neural model. `auto` is the CPU.
        scheduler: the address of a Dask scheduler.
    """
    check_seed(seed)
    resolve(device, scheduler)
    opened: Any = load(model, changes, fundamental=fundamental, reading=reading, device=device)
    if given is not None:
        if not hasattr(opened, "given"):
            raise SettingError("--given needs a path model; this one cannot continue from data")
        opened = opened.given(_history(opened, given, reading))
    each = opened.sample(1, seed=seed).values.size
    limit = MAX_VALUES_IN_A_FRAME if out is None else MAX_VALUES_IN_A_FILE
    check_whole("-n", n, 1, limit // each)
    pieces = _pieces(opened, n, seed, max(1, _VALUES_IN_A_PIECE // each), scheduler)
    if out is not None:
        write_table(out, pieces, overwrite=overwrite)
        return None
    return pd.concat(map(pd.DataFrame, pieces), ignore_index=True)


def _history(model: Model, given: Any, reading: Reading | None) -> Paths:
    if not isinstance(model, NeuralSPDE):
        return align(given, reading, allow_one=True)
    return read_field(given, reading, seconds=model.calendar.step, levels=len(model.grid) // 2)


def _pieces(model: Model, n: int, seed: int, most: int, scheduler: str | None) -> Iterator[Columns]:
    with workers(scheduler) as pool, progress("Simulating", n) as advance:
        size = min(most, -(-n // pool.slots))
        spans = [range(first, min(first + size, n)) for first in range(0, n, size)]
        drawn = pool.map(partial(_piece, model, seed), spans, ahead=2 * pool.slots)
        for span, piece in zip(spans, drawn, strict=True):
            yield piece
            advance(len(span))


def _piece(model: Model, seed: int, span: range) -> Columns:
    paths = model.sample(len(span), seed=seed, start=span.start)
    columns = getattr(model, "columns_of", Paths.columns)(paths, span.start)
    if paths.dates is not None and not np.any(paths.times % 1):
        stamps = columns["time"].astype("datetime64[s]")
        columns["time"] = stamps if np.array_equal(stamps, columns["time"]) else columns["time"]
    return columns
