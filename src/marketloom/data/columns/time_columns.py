"""Find a table's time columns, and write the SQL that turns them into microseconds."""

import re

import numpy as np

from marketloom.core.words import listed
from marketloom.data.columns.dates import text_timing
from marketloom.data.columns.numbers import sampled, time_number_sql
from marketloom.data.columns.time_forms import (
    CLOCKS,
    DAYS,
    NO_DAY,
    WHOLE,
    Form,
    form_of,
    per_second,
)
from marketloom.data.columns.timing import Timing
from marketloom.data.options import Reading
from marketloom.data.series import SECOND, WHOLE_DAY
from marketloom.data.tables import Table
from marketloom.data.tables.names import NAMES, plain

_RANKED = [*NAMES["time"], *NAMES["date"]]
_PARTS = {"year": "0", "month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0"}
_UNITS = {1.0: "seconds", 1e3: "milliseconds", 1e6: "microseconds", 1e9: "nanoseconds"}
_SPREADSHEET_1970 = 25_569


def find_timing(table: Table, reading: Reading, given: list[int] | None = None) -> Timing | None:
    """The timing of the `given` columns, or those that `reading` names, or else the likeliest."""
    if given is None:
        given = [table.column(reading.column[r]) for r in ("time", "date") if r in reading.column]
    named = given or _named_like_times(table)
    forms = {column: form_of(table, column, reading, named=True) for column in named}
    if len(given) == 2 and forms[given[0]] in (None, "steps"):
        forms[given[0]] = "hhmmss"

    def first(*wanted: Form) -> int | None:
        return next((column for column, form in forms.items() if form in wanted), None)

    if first(*WHOLE, *DAYS) is None and not (given and first("steps") is not None):
        others = [column for column in range(len(table.names)) if column not in forms]
        forms |= {column: form_of(table, column, reading, named=False) for column in others}
    if (whole := first(*WHOLE)) is not None:
        timing = _one_column(table, whole, forms[whole], reading)
    elif (date := first(*DAYS)) is not None:
        timing = _one_column(table, date, forms[date], reading)
        if first(*CLOCKS) is None and not given and date + 1 < len(table.names):
            forms[date + 1] = form_of(table, date + 1, reading, named=False)
        if (clock := first(*CLOCKS)) is not None:
            timing = _with_clock(table, timing, clock, forms[clock], reading)
    elif table.has("year"):
        timing = _from_parts(table, reading)
    elif (steps := first("steps")) is not None:
        timing = _one_column(table, steps, "steps", reading)
    else:
        _refuse_unreadable(table, named)
        return None
    names = (repr(table.names[c]) if table.names[c] else "the index" for c in timing.columns)
    table.notes.append(f"time from {' and '.join(names)}")
    return timing


def _named_like_times(table: Table) -> list[int]:
    """Such columns, likeliest first."""
    names = dict(enumerate(table.names))
    exact = [column for column, name in names.items() if plain(name) in _RANKED]
    worded = re.compile(r"(^|[\W_])(date|time|timestamp)($|[\W_])", re.I)
    return sorted(exact, key=lambda column: _RANKED.index(plain(names[column]))) + [
        column for column, name in names.items() if column not in exact and worded.search(name)
    ]


def _refuse_unreadable(table: Table, named: list[int]) -> None:
    for column in named:
        if len(table.names[column]) > 1:
            example = listed([repr(cell) for cell in table.sample[column] if cell][:1])
            raise table.error(
                f"{table.names[column]!r} holds {example or 'nothing'}, which is not a date; write "
                "dates as YYYY-MM-DD, or name their column with --column time=NAME"
            )


def _one_column(table: Table, column: int, form: Form | None, reading: Reading) -> Timing:
    cell, kind, columns = f"c{column}", table.types[column], (column,)
    if kind.startswith(("TIMESTAMP", "DATE")):
        if "TIME ZONE" not in kind and "TZ" not in kind:
            return Timing(columns, "naive", f"epoch_us({cell}::TIMESTAMP)")
        return Timing(
            columns, "utc", f"epoch_us({cell}::TIMESTAMPTZ)", zone=table.zones.get(column)
        )
    if form in ("stamp", "date"):
        return text_timing(table, columns, f"{cell}::VARCHAR", table.sample[column], reading)
    number = time_number_sql(table, column, reading.decimal)
    if form == "epoch":
        return Timing(columns, "utc", _epoch_sql(table, column, number, reading))
    if form == "steps":
        return Timing(columns, "steps", _microseconds(number))
    if form == "yyyymmdd":
        day = f"try_strptime(TRY_CAST({number} AS BIGINT)::VARCHAR, '%Y%m%d')"
        return Timing(columns, "naive", f"epoch_us({day})")
    table.notes.append("dates are spreadsheet serial numbers")
    seconds = f"round(({number} - {_SPREADSHEET_1970}) * 86400)"
    return Timing(columns, "naive", _microseconds(seconds))


def _microseconds(number: str, unit: float = 1.0) -> str:
    return f"TRY_CAST(({number}) * {SECOND / unit}::DOUBLE AS BIGINT)"


def _epoch_sql(table: Table, column: int, number: str, reading: Reading) -> str:
    values = sampled(table, column, reading.decimal)
    rounded = [c for c in table.sample[column] if re.fullmatch(r"\d[.,]\d{1,6}E\+\d+", c, re.I)]
    if 2 * len(rounded) > len(values):
        raise table.error(f"a spreadsheet rounded the times to {rounded[0]}; use the original file")
    usual = per_second(np.nanquantile(np.abs(values), 0.75, method="higher"))
    table.notes.append(f"times are {_UNITS[usual]} since 1970, UTC")
    if np.nanmin(values) / per_second(np.nanmin(values)) < 4e8:
        return _microseconds(number, usual)
    # Since the 1980s, a stamp's size tells its unit, which some files change midway.
    by_unit = {unit: _microseconds(number, unit) for unit in _UNITS}
    by_unit[1e9] = f"coalesce(TRY_CAST(c{column} AS BIGINT) // 1000, {by_unit[1e9]})"
    cases = (
        f"WHEN {number} / {unit} BETWEEN 2e8 AND 5e9 THEN {by_unit[unit]}"
        for unit in sorted(_UNITS, key=lambda unit: unit != usual)
    )
    return f"CASE {' '.join(cases)} END"


def _with_clock(
    table: Table, day: Timing, clock: int, form: Form | None, reading: Reading
) -> Timing:
    """The dates of `day`, with the times of day in another column."""
    columns, cells = (*day.columns, clock), table.sample[clock]
    if form == "hhmmss":
        time = _microseconds(_numeric_clock(table, clock, reading))
    elif table.types[clock] == "INTERVAL":
        time = f"epoch_us(c{clock})"
    elif re.fullmatch(r"[\d:.]*", "".join(cells[:-1])):
        time = f"epoch_us(TRY_CAST(c{clock} AS TIME))"
    else:
        date = f"make_timestamp({day.stamp} // {WHOLE_DAY} * {WHOLE_DAY})"
        time = f"regexp_replace(trim(c{clock}::VARCHAR), '^{NO_DAY}', '')"
        examples = [f"2000-01-01 {re.sub(NO_DAY, '', cell)}" for cell in cells]
        joined = f"strftime({date}, '%Y-%m-%d ') || {time}"
        return text_timing(table, columns, joined, examples, reading)
    return Timing(columns, "naive", f"{day.stamp} + {time}")


def _numeric_clock(table: Table, column: int, reading: Reading) -> str:
    """SQL for the seconds in a fraction of a day, or in a number such as 930 or 93000."""
    number = time_number_sql(table, column, reading.decimal)
    if 0 < np.nanmax(sampled(table, column, reading.decimal)) < 1:
        return f"round({number} * 86400)"
    query = f"SELECT max({number}) FROM {table.relation}"
    if (table.cursor.execute(query).fetchall()[0][0] or 0) <= 24_00:
        number = f"({number} * 100)"
    table.notes.append(f"{table.names[column]!r} is read as hours, minutes and seconds")
    return (
        f"CASE WHEN {number} % 100 < 60 AND {number} % 10000 < 6000 THEN floor({number} "
        f"/ 10000) * 3600 + floor({number} % 10000 / 100) * 60 + {number} % 100 END"
    )


def _from_parts(table: Table, reading: Reading) -> Timing:
    found = {part: column for part in _PARTS if (column := table.find(part)) is not None}
    fields = (
        f"{time_number_sql(table, found[part], reading.decimal)}::INT" if part in found else start
        for part, start in _PARTS.items()
    )
    stamp = f"TRY(epoch_us(make_timestamp({', '.join(fields)})))"
    return Timing(tuple(found.values()), "naive", stamp)
