"""Dates and times written as text: from a few examples to the formats that parse them all."""

import re

from marketloom.data.columns.timing import Timing
from marketloom.data.options import Reading
from marketloom.data.tables import Table
from marketloom.data.tables.table import quoted

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Each form of date, and its format with {0}, {1} and {2} for whatever follows its fields.
_FORMS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?": "%Y{0}%m{1}%d",
    r"\d\d?(?P<b>[-/.])\d\d?(?P=b)(?:\d{4}|\d\d)(?![\d.])": "{first}{0}{second}{1}{year}",
    rf"\d\d?[-/. ]*{_MONTH}[-/., ]*(?:\d{{4}}|\d\d)": "%d{0}{month}{1}{year}",
    rf"{_MONTH}[-/. ]+\d\d?[-/., ]+(?:\d{{4}}|\d\d)": "{month}{0}%d{1}{year}",
    rf"\d{{4}}[-/. ]{_MONTH}[-/. ]\d\d?": "%Y{0}{month}{1}%d",
    r"(?:19|20)\d{6}(?=[ T;-]|$|\d{4}$|\d{6}$|\d{9}$)": "%Y%m%d",
    r"\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]": "%Y{0}%m{1}%d{2}",
    r"\d{4}-\d\d$": "%Y-%m",
    rf"{_MONTH}(?:[- ]\d{{4}}|-\d\d)$": "{month}{0}{year}",
}
_WEEKDAY = "^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
DATE = re.compile(f"(?:{_WEEKDAY})?(?:{'|'.join(_FORMS)})", re.I)
_OFFSET = r"[-+]\d\d(?::?\d\d)?"
ZONE = rf" *(?:Z|(?:GMT|UTC)?{_OFFSET}|[A-Z]+/[A-Z_/]+|[A-Z]{{1,3}}T|UTC|MSK)"
_TIME = re.compile(
    r"(?P<gap>[ T,;_-]*)(?P<clock>\d\d?(?:[:.]\d\d){0,2}|\d{4}|\d{6}|\d{9})"
    rf"(?P<fraction>[.,: ]\d+)?(?P<half>[ -]?[AP]M)?(?P<zone>{ZONE})?",
    re.I,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:\d\d)?)?)?")
# Hours from UTC. Stamps in any other, such as the several CST and IST, are taken as they read.
_ABBREVIATIONS = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ABBREVIATIONS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ABBREVIATIONS |= {"MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_LEADING = r"^\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d"
_ZEROED = str.maketrans("123456789", "000000000")


def text_timing(
    table: Table, columns: tuple[int, ...], text: str, cells: list[str], reading: Reading
) -> Timing:
    """The timing of the SQL expression `text`, of which `cells` are examples."""
    if not "".join(cells).isascii():
        # Locales put no-break spaces before the time, and before AM or PM.
        text = f"regexp_replace({text}, '\\p{{Zs}}', ' ', 'g')"
        cells = [" ".join(cell.split()) for cell in cells]
    if any(re.match(_WEEKDAY, cell, re.I) for cell in cells[:5]):
        text = f"regexp_replace({text}, '{_WEEKDAY}', '', 'i')"
        cells = [re.sub(_WEEKDAY, "", cell, flags=re.I) for cell in cells]
    shapes = dict(zip("\0".join(cells).translate(_ZEROED).split("\0"), cells, strict=False))
    dates = [date for cell in shapes.values() if (date := DATE.match(cell))]
    times = [time for date in dates if (time := _TIME.fullmatch(date.string, date.end()))]
    zones = {time["zone"].strip().upper() for time in times if time["zone"]}
    if all(_ISO.fullmatch(date.string) for date in dates):
        written = f"epoch_us(TRY_CAST({text} AS TIMESTAMP))"
        if not zones:
            return Timing(columns, "naive", written)
        stamp = f"epoch_us(TRY_CAST({text} AS TIMESTAMPTZ))"
        return Timing(columns, "utc", stamp, None if zones == {"Z"} else written)

    days = {form for date in dates for form in _date_formats(table, text, date[0], cells, reading)}
    clocks = [*map(_time_format, times), "", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f"]
    formats = list(dict.fromkeys(day + clock for clock in clocks for day in sorted(days)[::-1]))
    wall = f"regexp_replace({text}, '{ZONE} *$', '', 'i')" if zones else text
    if any(len(time["fraction"] or "") > len(".123456") for time in times):
        wall = rf"regexp_replace({wall}, '([., ]\d{{6}})\d+', '\1')"
    written = _parsed(wall, formats)
    if zone := _zone_sql(text, zones):
        stamp = _parsed(f"{wall} || ' ' || {zone[0]}", [f"{form} {zone[1]}" for form in formats])
        return Timing(columns, "utc", f"epoch_us({stamp})", f"epoch_us({written})")
    if any("%y" in day for day in days):
        written = _in_one_century(table, written)
    return Timing(columns, "naive", f"epoch_us({written})")


def _parsed(text: str, formats: list[str]) -> str:
    return f"try_strptime({text}, [{', '.join(map(quoted, formats))}])"


def _zone_sql(text: str, zones: set[str]) -> tuple[str, str] | None:
    """SQL for the zone that ends `text`, and its format, if `zones` tell the offset from UTC."""
    if any("/" in zone for zone in zones):
        return f"regexp_extract({text}, '([A-Za-z]+/[A-Za-z_/]+) *$', 1)", "%Z"
    if not zones or any(zone.isalpha() and zone not in _ABBREVIATIONS for zone in zones):
        return None
    cases = (f"WHEN '{name}' THEN '{hours:+03}'" for name, hours in _ABBREVIATIONS.items())
    ending = f"regexp_extract(upper({text}), '({_OFFSET}|[A-Z]+) *$', 1)"
    if any(map(str.isalpha, zones)):
        ending = f"CASE {ending} {' '.join(cases)} ELSE {ending} END"
    return ending, "%z"


def _in_one_century(table: Table, stamp: str) -> str:
    """Years of two digits parse as 1969 to 2068, so a history from before 1969 wraps around."""
    query = f"SELECT DISTINCT year({stamp}) FROM {table.relation}"
    years = {year for (year,) in table.cursor.execute(query).fetchall()}
    if not {1969, 2068} <= years:
        return stamp
    first = max((year for year in range(1970, 2069) if year - 1 not in years), default=2069)
    table.notes.append(f"years of two digits run from {first - 100}")
    return f"{stamp} - to_years(CASE WHEN year({stamp}) >= {first} THEN 100 ELSE 0 END)"


def _date_formats(
    table: Table, text: str, date: str, cells: list[str], reading: Reading
) -> list[str]:
    template = next(t for form, t in _FORMS.items() if re.fullmatch(form, date, re.I))
    gaps = re.split(r"\d+|[a-zA-Z]+", date)[1:]
    first, second = "%d", "%m"
    if "{first}" in template and not _day_comes_first(table, text, date, cells, reading):
        first, second = second, first
    year = "%Y" if re.search(r"\d{4}", date) else "%y"
    return [
        template.format(*gaps, first=first, second=second, year=year, month=month)
        for month in ("%b", "%B")
    ]


def _day_comes_first(
    table: Table, text: str, date: str, cells: list[str], reading: Reading
) -> bool:
    order = reading.dates
    if order is None:
        pairs = [found.groups() for cell in cells if (found := re.match(_LEADING, cell))]
        first, second = (max(int(pair[side]) for pair in pairs) for side in (0, 1))
        if max(first, second) <= 12:
            fields = (
                f"max(TRY_CAST(regexp_extract({text}, '{_LEADING}', {n}) AS INT))" for n in (1, 2)
            )
            query = f"SELECT {', '.join(fields)} FROM {table.relation}"
            first, second = table.cursor.execute(query).fetchall()[0]
        if min(first, second) > 12:
            raise table.error(
                "some dates have the day first and others the month, as when a spreadsheet of "
                "another locale has saved them; use the original file"
            )
        # No locale writes the month first with dots.
        if max(first, second) <= 12 and "." not in date:
            raise table.error(
                f"{date} could have the day or the month first; "
                "pass --dates day-first or --dates month-first"
            )
        order = "month-first" if second > 12 else "day-first"
    table.notes.append(f"dates are {order} (--dates)")
    return order == "day-first"


def _time_format(time: re.Match[str]) -> str:
    clock, half = time["clock"], time["half"] or ""
    fields = ["%I" if half else "%H", "%M", "%S", "%g"]
    if mark := re.search(r"[:.]", clock):
        form = mark[0].join(fields[: clock.count(mark[0]) + 1])
    else:
        form = "".join(fields[: max(1, len(clock) // 2)])
    if time["fraction"]:
        form += time["fraction"][0] + "%f"
    return time["gap"] + form + (half[:-2] + "%p" if half else "")
