"""What columns and files are called."""

import re
from pathlib import Path

from marketloom.data.sources import Source

# For each role, its names in order of preference, without case, spaces or punctuation.
_NAMES = {
    "time": "tsevent datetime timestamp opentime unix unixtime unixtimestamp epoch time gmttime "
    "localtime transacttime tradetime starttime begin ts dt tod timem timeofday closetime tsrecv "
    "localtimestamp siptimestamp windowstart eventtime uhrzeit zeit heure hora ora время 时间 t",
    "date": "date tradedate tradingdate day dtyyyymmdd observationdate datum fecha data дата 日期",
    "symbol": "symbol ticker sym tic instrument pair asset ric secid security stock contract "
    "tscode code name permno symroot position",
    "close": "close closelast closeprice closingprice closing pxlast last lastprice price "
    "tradeprice px prc adjclose adjustedclose settle settlement schluss schlusskurs zuletzt "
    "dernier clôture cloture cierre último ultimo fechamento chiusura цена 收盘 收盘价 終値 c",
    "adjusted": "adjclose adjustedclose",
    "open": "open openprice pxopen eröffnung ouverture apertura abertura 开盘 o",
    "high": "high highprice pxhigh hoch máximo 最高 h",
    "low": "low lowprice pxlow tief mínimo 最低 l",
    "volume": "volume vol realvolume pxvolume totalvolume basevolume size quantity qty amount "
    "shares sharestraded tradesize volumen объём 成交量 v",
    "tick_volume": "tickvolume tickvol",
    "trades": "trades tradecount numberoftrades numtrades ntrades transactions count barcount n",
    "bid": "bid bidprice bestbid bestbidprice bidpx bidclose closebid",
    "ask": "ask askprice bestask bestaskprice askpx askclose closeask offer ofr",
    "bid_size": "bidsize bidsz bidsiz bidvolume bidqty bidamount bestbidqty",
    "ask_size": "asksize asksz asksiz askvolume askqty askamount bestaskqty",
    "mid": "mid midprice",
    "spread": "spread",
    "depth": "depth",
    "other": "index id unnamed0 indexlevel0 row per change return returns dividends stocksplits "
    "openint openinterest weekday regime label",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
_KNOWN = {name for role, names in NAMES.items() if role != "symbol" for name in names if name[1:]}
_KNOWN |= {"symbol", "ticker", "path", "step"}

_DATED = re.compile(
    r"(?<![a-z\d.])((19|20)\d\d([-_.]?(\d\d){1,2}){0,2}(q\d)?|part[-_]?\d+|data_\d+)(?![a-z\d.])",
    re.I,
)
_NOT_A_TICKER = re.compile(r"[MHDWT]\d+|\d+[MHDWT]|DAT|ASCII|MT\d?|OHLCV?|UTC|CSV")


def plain(name: str) -> str:
    """A column's name without case, punctuation, numbering, or units in brackets."""
    name = re.sub(r"^\d\w?\. |(?<=.)[(\[].*[)\]]$|[ _](utc|gmt|et|est|[mnu]s)$", "", name.lower())
    return re.sub(r"[\W_]", "", name)


def is_known(name: str) -> bool:
    """Whether a cell reads as the name of a column."""
    return plain(name) in _KNOWN


def symbol_of(source: Source) -> str:
    """The symbol in a file's name: `EURUSD` for `export_EURUSD_H4_2020-01.csv`."""
    undated = re.sub(r"([-_ ])[-_ ]+", r"\1", _DATED.sub("", source.stem)).strip("-_ .,")
    words = re.split(r"[-_ ,]+", undated)
    tickers = [word for word in words if word.isupper() and not _NOT_A_TICKER.fullmatch(word)]
    if len(tickers) == 1:
        return tickers[0]
    return undated or Path(source.label).absolute().parent.name or source.stem
