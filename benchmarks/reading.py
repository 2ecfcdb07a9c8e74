"""Reading speed against DuckDB's bare read, memory on ticks, and growth with size.

    python -m benchmarks.reading [bars] [ticks] [growth] [folders] [--scale 0.1] [--folder DIR]
    python -m benchmarks.reading --book LOBSTER.zip

The files are made here, and kept if a folder is given. Each figure comes from a fresh process.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas  # noqa: F401  Imported before any clock starts, for both sides.
import pyarrow  # noqa: F401

from marketloom import data
from marketloom.core.threads import thread_count

_PRICE = "100 + 5 * sin(i / 90001) + 0.3 * sin(i / 37) + (hash(i) % 9) / 100"
_OPEN = "TIMESTAMP '1921-01-03 09:30:00'"


def bars_query(days: int, symbols: int = 1) -> str:
    symbol = f"'S' || i // {days * 390} AS symbol," if symbols > 1 else ""
    return f"""
        SELECT {symbol}
            {_OPEN} + to_days((i // 390 % {days})::INT) + to_minutes(i % 390 + 1) AS time,
            round(p - 0.01, 2) AS open, round(p + 0.03, 2) AS high, round(p - 0.03, 2) AS low,
            round(p, 2) AS close, (100 + hash(i + 1) % 90000)::BIGINT AS volume
        FROM (SELECT i, {_PRICE} AS p FROM range({days * 390 * symbols}) AS t(i))"""


def ticks_query(rows: int) -> str:
    return f"""
        SELECT {_OPEN} + to_days((36525 + i // 400000)::INT) + to_microseconds(i % 400000 * 58500)
            AS time, round({_PRICE}, 2) AS price, (1 + hash(i + 1) % 500)::INT AS size
        FROM range({rows}) AS t(i)"""


def paths_query(paths: int) -> str:
    return (
        f"""SELECT i // 64 AS path, i % 64 AS step, {_PRICE} AS x FROM range({paths * 64}) t(i)"""
    )


def bare(file: Path) -> None:
    """DuckDB's quickest way into Python: Arrow, with no conversion to a data frame."""
    database = duckdb.connect(config={"threads": thread_count()})
    database.execute("SET enable_progress_bar = false")
    database.sql(f"FROM '{file}'").to_arrow_table()


def _run(function, file: Path) -> tuple[float, float, float]:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    function(file)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / 1e6, (peak - before) / 1e6


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _write(query: str, file: Path) -> None:
    draft = file.with_name("draft-" + file.name)
    duckdb.sql(f"SET enable_progress_bar = false; COPY ({query}) TO '{draft}'")
    draft.rename(file)


def made(file: Path, query: str) -> Path:
    if not file.exists():
        in_new_process(_write, query, file)
    return file


def bars(folder: Path, scale: float) -> None:
    days = round(25_642 * scale)
    for ending in ("csv", "parquet"):
        file = made(folder / f"bars-{days}.{ending}", bars_query(days))
        runs = [[in_new_process(_run, f, file)[0] for f in (bare, data.read)] for _ in range(2)]
        peer, ours = map(min, zip(*runs, strict=True))
        print(
            f"{days * 390:,} bars, {ending}: read {ours:.2f} s, DuckDB {peer:.2f} s, "
            f"ratio {ours / peer:.2f}"
        )


def ticks(folder: Path, scale: float) -> None:
    rows = round(1e8 * scale)
    for ending in ("parquet", "csv"):
        file = made(folder / f"ticks-{rows}.{ending}", ticks_query(rows))
        seconds, peak, _ = in_new_process(_run, data.trading_days, file)
        print(f"{rows:,} ticks to minute bars, {ending}: {seconds:.1f} s, peak {peak:.2f} GB")


def growth(folder: Path, scale: float) -> None:
    cases = {
        "days": (1000, bars_query, data.trading_days),
        "symbols": (30, lambda symbols: bars_query(22, symbols), data.trading_days),
        "paths": (10_000, paths_query, data.read_paths),
    }
    for name, (usual, query, function) in cases.items():
        sizes = [max(2, round(usual * scale)) * times for times in (1, 10)]
        files = [made(folder / f"{name}-{size}.parquet", query(size)) for size in sizes]
        small, large = (in_new_process(_run, function, file) for file in files)
        print(
            f"{sizes[0]:,} to {sizes[1]:,} {name}: {small[0]:.2f} to {large[0]:.2f} s, "
            f"{small[2]:.2f} to {large[2]:.2f} GB added"
        )


def folders(folder: Path, scale: float) -> None:
    days = max(2, round(300 * scale))
    files = folder / f"day-files-{days}"
    if not files.exists():
        files.mkdir()
        table = duckdb.sql(bars_query(days)).df()
        for date, day in table.groupby(table.time.dt.date):
            day.to_csv(files / f"ACME_{date}.csv", index=False)
    peer, ours = in_new_process(_run, bare, files / "*.csv"), in_new_process(_run, data.read, files)
    print(
        f"{days:,} files of a day each: read {ours[0]:.2f} s, DuckDB {peer[0]:.2f} s, "
        f"ratio {ours[0] / peer[0]:.2f}"
    )


if __name__ == "__main__":
    parts = {"bars": bars, "ticks": ticks, "growth": growth, "folders": folders}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=[])
    parser.add_argument("--book", type=Path, help="time the reading of this order book")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    if options.book:
        print(
            f"{options.book.name}: {in_new_process(_run, data.read_books, options.book)[0]:.2f} s"
        )
    with TemporaryDirectory() as scratch:
        for part in options.parts or ([] if options.book else parts):
            parts[part](options.folder or Path(scratch), options.scale)
