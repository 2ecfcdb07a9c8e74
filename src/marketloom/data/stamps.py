"""Find a table's time columns, and write the SQL that turns them into microseconds."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from marketloom.data.dates import DATE, ZONE, text_sql
from marketloom.data.names import NAMES, plain
from marketloom.data.numbers import is_missing, is_number, number_sql, sampled
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, WHOLE_DAY, listed
from marketloom.data.tables import Table, quoted

# Spreadsheets and pandas put a bare time of day on the first day of their calendars.
_NO_DAY = "(?:(?:1899-12-3.|1900-01-01)[ T])?"
_CLOCK = re.compile(rf"{_NO_DAY}\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)?{ZONE}", re.I)
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6}|\d{9})?")
_RANKED = [*NAMES["time"], *NAMES["date"]]
_PARTS = {"year": "0", "month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0"}
_DAYS = ("date", "serial", "yyyymmdd")
_SPREADSHEET_1970 = 25_569


class Timing(NamedTuple):
    """SQL for each row's stamp and, where stamps carry one other than zero, its UTC offset."""

    columns: tuple[int, ...]
    clock: Literal["utc", "naive", "steps"]
    stamp: str
    offset: str | None = None


def find_timing(table: Table, reading: Reading, given: list[int]) -> Timing | None:
    """How to tell the time of each row, from the `given` columns or else the likeliest."""
    ranks = {c: rank for c, name in enumerate(table.names) if (rank := _rank(name)) is not None}
    named = given or sorted(ranks, key=ranks.__getitem__)
    forms = {column: _form(table, column, reading, named=True) for column in named}
    if len(given) == 2 and forms[given[0]] in (None, "steps"):
        forms[given[0]] = "hhmmss"
    if not {"stamp", "epoch", *_DAYS} & set(forms.values()) and not (
        given and "steps" in forms.values()
    ):
        others = [column for column in range(len(table.names)) if column not in forms]
        forms |= {column: _form(table, column, reading, named=False) for column in others}

    def first(*wanted: str) -> int | None:
        return next((column for column, form in forms.items() if form in wanted), None)

    whole, date, clock = first("stamp", "epoch"), first(*_DAYS), first("clock", "hhmmss")
    parts = {plain(name): column for column, name in enumerate(table.names)}
    if whole is None and date is None and "year" in parts:
        return _from_parts(table, parts, reading)
    if whole is None and date is not None and clock is None and not given:
        beside = range(len(table.names))[date + 1 : date + 2]
        clock = next((c for c in beside if _form(table, c, reading, False) == "clock"), None)
    column = whole if whole is not None else date if date is not None else first("steps")
    if column is None:
        for column in (c for c in named if len(table.names[c]) > 1):
            example = listed([repr(cell) for cell in table.sample[column] if cell][:1])
            raise table.error(
                f"{table.names[column]!r} holds {example or 'nothing'}, which is not a date; write "
                "dates as YYYY-MM-DD, or name their column with --column time=NAME"
            )
        return None
    if whole is not None or clock is None:
        timing = _one_column(table, column, forms[column], reading)
    else:
        timing = _two_columns(table, column, clock, forms, reading)
    table.notes.append(
        "time from "
        + " and ".join(
            repr(table.names[c]) if table.names[c] else "the index" for c in timing.columns
        )
    )
    return timing


def _from_parts(table: Table, parts: dict[str, int], reading: Reading) -> Timing:
    columns = tuple(parts[part] for part in _PARTS if part in parts)
    fields = (
        f"{number_sql(table, parts[part], reading.decimal)}::INTEGER" if part in parts else start
        for part, start in _PARTS.items()
    )
    table.notes.append(f"time from {listed([repr(table.names[c]) for c in columns])}")
    return Timing(columns, "naive", f"TRY(epoch_us(make_timestamp({', '.join(fields)})))")


def _rank(name: str) -> int | None:
    if plain(name) in _RANKED:
        return _RANKED.index(plain(name))
    return (
        len(_RANKED) if re.search(r"(^|[\W_])(date|time|timestamp)($|[\W_])", name, re.I) else None
    )


def _form(table: Table, column: int, reading: Reading, named: bool) -> str | None:
    """Which way of writing time a column holds, if any."""
    cells = [cell for cell in table.sample[column] if not is_missing(cell)]
    if not cells:
        return None
    form = Counter(map(_cell_form, cells[:: len(cells) // 25 + 1])).most_common(1)[0][0]
    if form == "stamp" and all(re.search(r"[ T]0?0:00(:00(\.0+)?)?$", cell) for cell in cells):
        return "date"
    if form != "number":
        return form
    if not named and table.headed and table.names[column]:
        return None
    values = np.array(sampled(table, column, reading.decimal))
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    size = np.abs(values).max()
    if named and (size > 1e8 or (size > 1e6 and not (values % 3600).any())):
        return "epoch"
    if not named:
        seconds = values / _per_second(size)
        return "epoch" if seconds.min() > 6e8 and seconds.max() < 2.5e9 else None
    name = plain(table.names[column])
    if "dat" in name and values.min() > 1.6e7 and size < 2.2e7:
        return "yyyymmdd"
    minutes = values * 1440
    on_minutes = np.allclose(minutes, minutes.round(), rtol=0, atol=0.02) and (values % 1).any()
    if values.min() > 5_000 and size < 80_000 and ("dat" in name or on_minutes):
        return "serial"
    if "dat" in name and size > 3000:
        return None
    if not any(plain(other) in NAMES["date"] for other in table.names if plain(other) != name):
        return "steps"
    # Beside a date, a column called T or TS is a stock.
    return "hhmmss" if name in NAMES["time"] and len(name) > 2 and size <= 240_000 else None


def _cell_form(cell: str) -> str | None:
    cell = " ".join(cell.split())
    if compact := _COMPACT.fullmatch(cell):
        return "stamp" if compact[3] else "date"
    if _CLOCK.fullmatch(cell):
        return "clock"
    if date := DATE.match(cell):
        return "stamp" if cell[date.end() :] else "date"
    return "number" if is_number(cell) else None


def _per_second(size: float) -> float:
    return 1000.0 ** sum(size >= limit for limit in (1e10, 1e13, 1e16))


def _one_column(table: Table, column: int, form: str | None, reading: Reading) -> Timing:
    cell, kind = f"c{column}", table.types[column]
    if kind.startswith(("TIMESTAMP", "DATE")):
        if "TIME ZONE" not in kind and "TZ" not in kind:
            return Timing((column,), "naive", f"epoch_us({cell}::TIMESTAMP)")
        stamp, zone = f"epoch_us({cell}::TIMESTAMPTZ)", table.zones.get(column, "UTC")
        if "/" not in zone:
            return Timing((column,), "utc", stamp)
        local = f"epoch_us(timezone({quoted(zone)}, {cell}::TIMESTAMPTZ))"
        return Timing((column,), "utc", stamp, f"({local} - {stamp}) // {SECOND}")
    if form == "epoch":
        return Timing((column,), "utc", _epoch_sql(table, column, reading))
    if form in ("serial", "steps", "yyyymmdd"):
        number = number_sql(table, column, reading.decimal)
        if form == "steps":
            return Timing((column,), "steps", f"TRY_CAST({number} * {SECOND} AS BIGINT)")
        if form == "yyyymmdd":
            day = f"try_strptime(TRY_CAST({number} AS BIGINT)::VARCHAR, '%Y%m%d')"
            return Timing((column,), "naive", f"epoch_us({day})")
        table.notes.append("dates are spreadsheet serial numbers")
        seconds = f"round(({number} - {_SPREADSHEET_1970}) * 86400)"
        return Timing((column,), "naive", f"TRY_CAST({seconds} * {SECOND} AS BIGINT)")
    return Timing((column,), *text_sql(table, f"{cell}::VARCHAR", table.sample[column], reading))


def _epoch_sql(table: Table, column: int, reading: Reading) -> str:
    values = np.array(sampled(table, column, reading.decimal))
    rounded = [c for c in table.sample[column] if re.fullmatch(r"\d[.,]\d{1,6}E\+\d+", c, re.I)]
    if 2 * len(rounded) > len(values):
        raise table.error(f"a spreadsheet rounded the times to {rounded[0]}; use the original file")
    unit = _per_second(np.nanquantile(np.abs(values), 0.75, method="higher"))
    name = {1: "", 1e3: "milli", 1e6: "micro", 1e9: "nano"}[unit]
    table.notes.append(f"times are {name}seconds since 1970, UTC")
    number = number_sql(table, column, reading.decimal)
    if np.nanmin(values) / _per_second(np.nanmin(values)) < 4e8:
        return f"TRY_CAST({number} * {SECOND / unit}::DOUBLE AS BIGINT)"
    # Since the 1980s, a stamp's size tells its unit, which some files change midway.
    by_size = {
        size: f"TRY_CAST({number} * {SECOND / size}::DOUBLE AS BIGINT)" for size in (1, 1e3, 1e6)
    }
    by_size[1e9] = f"coalesce(TRY_CAST(c{column} AS BIGINT) // 1000, ({number} / 1e3)::BIGINT)"
    cases = (
        f"WHEN abs({number} / {size} - 2.6e9) < 2.4e9 THEN {by_size[size]}"
        for size in sorted(by_size, key=lambda size: size != unit)
    )
    return f"CASE {' '.join(cases)} END"


def _two_columns(
    table: Table, date: int, clock: int, forms: dict[int, str | None], reading: Reading
) -> Timing:
    day = _one_column(table, date, forms[date], reading)
    text = f"regexp_replace(trim(c{clock}::VARCHAR), '^{_NO_DAY}', '')"
    cells = table.sample[clock]
    if forms.get(clock) == "hhmmss":
        number, values = number_sql(table, clock, reading.decimal), sampled(table, clock)
        if 0 < np.nanmax(values) < 1:
            seconds = f"round({number} * 86400)"
        else:
            widest = table.cursor.execute(
                f"SELECT max(TRY_CAST(c{clock} AS DOUBLE)) FROM {table.relation}"
            )
            if (widest.fetchall()[0][0] or 0) <= 2400:
                number = f"({number} * 100)"
            table.notes.append(f"{table.names[clock]!r} is read as hours, minutes and seconds")
            seconds = (
                f"CASE WHEN {number} % 100 < 60 AND {number} % 10000 < 6000 THEN floor({number} "
                f"/ 10000) * 3600 + floor({number} % 10000 / 100) * 60 + {number} % 100 END"
            )
        return Timing((date, clock), "naive", f"{day.stamp} + TRY_CAST({seconds} * 1e6 AS BIGINT)")
    if all(re.fullmatch(r"[\d:.]*", cell) for cell in cells[:-1]):
        time = f"epoch_us(TRY_CAST(c{clock} AS TIME))"
        return Timing((date, clock), "naive", f"{day.stamp} + {time}")
    joined = (
        f"strftime(make_timestamp({day.stamp} // {WHOLE_DAY} * {WHOLE_DAY}), '%Y-%m-%d ') || {text}"
    )
    examples = [f"2000-01-01 {re.sub(_NO_DAY, '', cell)}" for cell in cells]
    return Timing((date, clock), *text_sql(table, joined, examples, reading))
