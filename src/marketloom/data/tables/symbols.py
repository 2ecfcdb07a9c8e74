"""The symbol in a file's name or, where that holds only a date, in its folder's."""

import re
from pathlib import Path

from marketloom.data.tables.sources import Source

_YEAR = r"(19|20)\d\d"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATES = (
    rf"\d\d[-_.]?(\d\d|{_MONTH})[-_.]?{_YEAR}",
    rf"{_YEAR}([-_.]?(\d\d){{1,2}}){{0,2}}(q\d)?",
    r"part[-_]?\d+|data_\d+",
)
_DATED = re.compile(
    rf"((?<![a-z\d.])({'|'.join(_DATES)})|(?<=[a-z]){_YEAR}[01]\d[0-3]\d)(?![a-z\d.])", re.I
)
_NOT_A_TICKER = re.compile(r"[MHDWT]\d+|\d+[MHDWT]|DAT|ASCII|MT\d?|OHLCV?|UTC|CSV")


def symbol_of(source: Source) -> str:
    """`EURUSD` for `export_EURUSD_H4_2020-01.csv`, and for `EURUSD/2020/01/31.csv`."""
    folders = Path(source.label).absolute().parts[1:-1] if isinstance(source.content, Path) else ()
    # Months and days follow a folder that is a year.
    path = re.sub(rf"/({_YEAR})(/\d\d?){{1,2}}$", r"/\1", "/".join(("", *folders, source.stem)))
    names = (_undated(name) for name in reversed(path.split("/")[-3:]))
    name = next(filter(None, names), source.stem) if folders else _undated(source.stem)
    words = re.split(r"[-_ ,]+", name)
    tickers = [word for word in words if word.isupper() and not _NOT_A_TICKER.fullmatch(word)]
    return tickers[0] if len(tickers) == 1 else name or source.stem


def _undated(name: str) -> str:
    return re.sub(r"([-_ ])[-_ ]+", r"\1", _DATED.sub("", name)).strip("-_ .,")
