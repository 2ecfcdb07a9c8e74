"""Write every trade, quote and change of depth of simulated days."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

lazy import pyarrow as pa
lazy from pyarrow import csv

from marketloom.core.checks import check_whole
from marketloom.core.errors import SettingError
from marketloom.core.folder import write_result
from marketloom.core.model import Model
from marketloom.core.output import whole_folder
from marketloom.core.progress import progress
from marketloom.core.threads import parallel_map
from marketloom.jobs.load import load_market
lazy from marketloom.data import Reading
lazy from marketloom.market.tape import Tape

MAX_DAYS = 10_000

_DATE = "[0-9]*-[0-9][0-9]-[0-9][0-9]"
_FILES = (
    *(f"{table}/{_DATE}.parquet" for table in ("trades", "quotes", "depth")),
    *(f"lobster/*_{_DATE}_*_{table}_*.csv" for table in ("message", "orderbook")),
)


def tape(
    model: str | Path | Model,
    n: int,
    out: str | Path,
    *,
    format: str = "parquet",
    levels: int = 10,
    seed: int = 0,
    changes: Mapping[str, Any] | None = None,
    fundamental: Any = None,
    reading: Reading | None = None,
    overwrite: bool = False,
) -> None:
    """Write the same `n` days that `simulate` gives as bars, in full, into the folder `out`.

    Args:
        format: `parquet` writes the folders `trades`, `quotes` and `depth` with a file a day;
            `lobster` writes a folder of LOBSTER's message and order-book files.
        levels: the price levels kept on each side.
    """
    market = load_market(model, changes, fundamental=fundamental, reading=reading)
    if format not in _WRITERS:
        raise SettingError(f"--format must be {' or '.join(_WRITERS)}, not {format!r}")
    check_whole("-n", n, 1, MAX_DAYS)
    with (
        whole_folder(out, overwrite=overwrite, model=False, own=_FILES) as draft,
        progress("Simulating", n) as advance,
    ):

        def write(day: int) -> None:
            _WRITERS[format](market.tape(day, seed=seed), levels, draft.folder)
            advance()

        parallel_map(write, range(n))
        write_result(draft.folder, {"days": n, "seed": seed, "format": format, "levels": levels})


def _write_parquet(day: Tape, levels: int, folder: Path) -> None:
    tables = {"trades": day.trades(), "quotes": day.quotes(), "depth": day.depth(levels)}
    for name, table in tables.items():
        (folder / name).mkdir(exist_ok=True)
        table.to_parquet(folder / name / f"{day.date}.parquet", index=False)


def _write_lobster(day: Tape, levels: int, folder: Path) -> None:
    messages, book = day.lobster(levels)
    messages["time"] = messages["time"].map("{:.9f}".format)
    symbol, hours = re.sub(r"[^A-Za-z0-9.]+", "-", day.exchange.symbol), day.exchange.hours
    stem = (
        f"{symbol.strip('.-') or 'SIM'}_{day.date}_{hours.open * 1e3:.0f}_{hours.close * 1e3:.0f}"
    )
    (folder / "lobster").mkdir(exist_ok=True)
    for name, table in (("message", messages), ("orderbook", book)):
        csv.write_csv(
            pa.Table.from_pandas(table),
            folder / "lobster" / f"{stem}_{name}_{levels}.csv",
            csv.WriteOptions(include_header=False, quoting_style="none"),
        )


_WRITERS = {"parquet": _write_parquet, "lobster": _write_lobster}
