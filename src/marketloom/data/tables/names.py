"""What columns are called."""

import re
from functools import lru_cache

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
    "other": "index id row per change return returns dividends stocksplits "
    "openint openinterest weekday dayofweek year quarter month week hour minute regime label",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
_KNOWN = {name for role, names in NAMES.items() if role != "symbol" for name in names if name[1:]}
_KNOWN |= {"symbol", "ticker", "path", "step", "unnamed0"}
_ROW_NUMBER = re.compile(r"(unnamed|indexlevel)\d+|level0")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without case, punctuation, numbering, or units in brackets."""
    name = re.sub(r"^\d\w?\. |(?<=.)[(\[].*[)\]]$|[ _](utc|gmt|et|est|[mnu]s)$", "", name.lower())
    return re.sub(r"[\W_]", "", name)


def is_known(name: str) -> bool:
    """Whether a cell reads as the name of a column."""
    return not name[-2:].isdigit() and plain(name) in _KNOWN


def is_time(name: str) -> bool:
    """Whether a name is that of a column of dates or times."""
    return plain(name) in NAMES["time"] or plain(name) in NAMES["date"]


def is_row_number(name: str, cells: list[str]) -> bool:
    """Whether a column is an index that pandas saved. One called `index` might be a price."""
    if plain(name) == "index":
        return all(map(str.isdecimal, cells))
    return not name or bool(_ROW_NUMBER.fullmatch(plain(name)))
