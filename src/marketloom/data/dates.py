"""Dates and times written as text: from a few examples to the formats that parse them all."""

from __future__ import annotations

import re
from typing import Literal

from marketloom.data.reading import Reading
from marketloom.data.tables import Table, quoted

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?": "%Y{0}%m{1}%d",
    r"\d\d?(?P<b>[-/.])\d\d?(?P=b)(?:\d{4}|\d\d)(?![\d.])": "{first}{0}{second}{1}{year}",
    rf"\d\d?[-/. ]*{_MONTH}[-/., ]*(?:\d{{4}}|\d\d)": "%d{0}{month}{1}{year}",
    rf"{_MONTH}[-/. ]+\d\d?[-/., ]+(?:\d{{4}}|\d\d)": "{month}{0}%d{1}{year}",
    rf"\d{{4}}[-/. ]{_MONTH}[-/. ]\d\d?": "%Y{0}{month}{1}%d",
    r"(?:19|20)\d{6}(?=[ T;-]|$|\d{4}$|\d{6}$|\d{9}$)": "%Y%m%d",
    r"\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]": "%Y{0}%m{1}%d{2}",
    r"\d{4}-\d\d$": "%Y-%m",
}
_WEEKDAY = "^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
DATE = re.compile(f"(?:{_WEEKDAY})?(?:{'|'.join(_FORMS)})", re.I)
ZONE = r"(?P<zone> *(?:Z|(?:GMT|UTC)?[-+]\d\d(?::?\d\d)?|[A-Z]{3,4}|[A-Z]+/[A-Z_/]+))?"
_TIME = re.compile(
    r"(?P<gap>[ T,;_-]*)(?P<clock>\d\d?(?:[:.]\d\d){0,2}|\d{4}|\d{6}|\d{9})"
    rf"(?P<fraction>[.,: ]\d+)?(?P<half>[ -]?[AP]M)?{ZONE}",
    re.I,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:\d\d)?)?)?")
_ABBREVIATIONS = {"EST": "-05", "EDT": "-04", "CDT": "-05", "CET": "+01", "CEST": "+02"}
_ZERO = re.compile(r" *(Z|GMT|UTC|(GMT|UTC)?\+00:?(00)?)", re.I)
_LEADING = r"^\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d"


def text_sql(
    table: Table, text: str, cells: list[str], reading: Reading
) -> tuple[Literal["utc", "naive"], str, str | None]:
    """The clock of the stamps in SQL expression `text`, and SQL for them and their offsets."""
    if any(not cell.isascii() for cell in cells):
        # Locales put no-break spaces before the time, and before AM or PM.
        text = f"regexp_replace({text}, '\\p{{Zs}}', ' ', 'g')"
        cells = [" ".join(cell.split()) for cell in cells]
    if any(re.match(_WEEKDAY, cell, re.I) for cell in cells[:5]):
        text = f"regexp_replace({text}, '{_WEEKDAY}', '', 'i')"
        cells = [re.sub(_WEEKDAY, "", cell, flags=re.I) for cell in cells]
    shapes = {re.sub(r"\d", "0", cell): cell for cell in cells}
    dated = [
        (date, _TIME.fullmatch(c, date.end())) for c in shapes.values() if (date := DATE.match(c))
    ]
    zones = {time["zone"] for _, time in dated if time and time["zone"]}
    if all(_ISO.fullmatch(date.string) for date, _ in dated):
        stamp = f"epoch_us(TRY_CAST({text} AS {'TIMESTAMPTZ' if zones else 'TIMESTAMP'}))"
    else:
        if {zone.strip() for zone in zones} & _ABBREVIATIONS.keys():
            for name, offset in _ABBREVIATIONS.items():
                text = f"replace({text}, '{name}', '{offset}')"
        days = {
            form
            for date, _ in dated
            for form in _date_formats(table, text, date[0], cells, reading)
        }
        clocks = [*(_time_format(time) for _, time in dated if time)]
        if not zones:
            clocks += ["", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f"]
        formats = dict.fromkeys(
            day + clock for clock in clocks for day in sorted(days, reverse=True)
        )
        if any(time and len(time["fraction"] or "") > 7 for _, time in dated):
            text = rf"regexp_replace({text}, '([., ]\d{{6}})\d+', '\1')"
        stamp = f"epoch_us(try_strptime({text}, [{', '.join(map(quoted, formats))}]))"
    if all(_ZERO.fullmatch(zone) or "/" in zone for zone in zones):
        return "utc" if zones else "naive", stamp, None
    width = max(len(re.sub(r".*(?=[-+])", "", zone)) for zone in zones)
    width = 3 if {zone.strip() for zone in zones} & _ABBREVIATIONS.keys() else width
    digits = f"TRY_CAST(replace(right({text}, {width}), ':', '') AS INTEGER)"
    digits += " * 100" if width == 3 else ""
    return "utc", stamp, f"{digits} // 100 * 3600 + {digits} % 100 * 60"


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
    form += half[:-2] + "%p" if half else ""
    zone = time["zone"] or ""
    if zone.strip() in _ABBREVIATIONS:
        zone = zone.replace(zone.strip(), "%z")
    elif "/" in zone:
        zone = re.sub(r"\S+", "%Z", zone)
    elif not re.search(r"[-+]", zone) and not _ZERO.fullmatch(zone):
        zone = ""
    return time["gap"] + form + re.sub(r"[-+].*", "%z", zone)
