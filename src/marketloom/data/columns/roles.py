"""Work out which columns of a table of prices hold what."""

import re
from typing import NamedTuple

from marketloom.core.words import listed
from marketloom.data.columns.dates import DATE
from marketloom.data.columns.headerless import roles_by_content
from marketloom.data.columns.time_columns import find_timing
from marketloom.data.columns.timing import Timing
from marketloom.data.options import Reading
from marketloom.data.tables import Table
from marketloom.data.tables.cells import is_numeric
from marketloom.data.tables.names import NAMES, is_known, plain

Roles = dict[str, int]

_VOLUME_OF = r"vol(ume)?[ _(]+(?!ma\b|[se]ma|av|\d)"
_TIMES = ("time", "date")
_RANGE = ("open", "high", "low")
_NUMERIC = [role for role in NAMES if role not in (*_TIMES, "symbol", "other")]
_NOT_A_PRICE = {
    name for role in ("other", "volume", "tick_volume", "trades") for name in NAMES[role]
}


class PriceColumns(NamedTuple):
    """`assets` has the columns of each asset that a row holds; an unnamed one's key is ""."""

    timing: Timing | None
    assets: dict[str, Roles]
    symbol: int | None
    label: int | None


def price_columns(table: Table, reading: Reading) -> PriceColumns:
    """The meaning of a table's columns, from the options, their names and their content."""
    timing = find_timing(table, reading)
    given = {r: table.column(name) for r, name in reading.column.items() if r not in _TIMES}
    label, symbol = given.pop("label", None), given.pop("symbol", None)
    taken = {*(timing.columns if timing else ()), label, *given.values()}
    if symbol is None:
        symbol = _symbol_column(table, [c for c in range(len(table.names)) if c not in taken])
    numeric = table.numeric_columns(besides=[*taken, symbol])
    chosen = [table.column(name) for name in reading.price]
    if table.headed and not given and _are_tickers([table.names[column] for column in numeric]):
        return PriceColumns(timing, _by_column(table, {}, chosen or numeric), symbol, label)
    if table.headed:
        roles = _by_name(table, {column: table.names[column] for column in numeric}) | given
    elif given or chosen or timing is None or len(numeric) < 2:
        roles = given
    else:
        roles = roles_by_content(table, numeric, reading.decimal)
    if chosen:
        assets = _by_column(table, roles, chosen)
    elif _priced(roles):
        assets = {"": roles}
    else:
        assets = _by_owner(table, numeric) or _by_column(table, roles, _left(table, numeric, roles))
    if "" in assets:
        assets[""] = _with_worded_volume(table, assets[""], numeric)
    assets = {name: _used(table, roles) for name, roles in assets.items()}
    if "" in assets:
        _note_choices(table, assets[""])
    if timing is None:
        _check_undated(table, assets)
    return PriceColumns(timing, assets, symbol, label)


def _check_undated(table: Table, assets: dict[str, Roles]) -> None:
    """Only bare prices are taken as successive steps."""
    if {"open", "volume", "bid"} & next(iter(assets.values())).keys():
        raise table.error(
            f"no time column among {listed(table.names, 12)}; name it with --column time=NAME"
        )
    if len(assets) > 2 and all(map(DATE.match, assets)):
        raise table.error("the dates run across the header; transpose it, to give each a row")


def _are_tickers(names: list[str]) -> bool:
    """Whether the odd column called LOW or OPEN is a stock among stocks."""
    known = {plain(name) for name in names if is_known(name)}
    return (
        0 < len(known) <= len(names) / 2
        and not known & {"close", "price", "last", "prc", "ask", "volume", "high"}
        and len(set(names)) == len(names)
        and all(re.fullmatch(r"[A-Z\d^][A-Z\d.=-]{0,9}", name) for name in names)
    )


def _symbol_column(table: Table, free: list[int]) -> int | None:
    if table.headed:
        columns = {plain(table.names[column]): column for column in reversed(free)}
        named = (columns[name] for name in NAMES["symbol"] if name in columns)
        return next((c for c in named if not _is_price(table, c)), None)
    first = table.sample[0]
    return 0 if 0 in free and not is_numeric(first) else None


def _is_price(table: Table, column: int) -> bool:
    """Numbers with fractions are no symbols, unless they are positions on a grid."""
    cells = table.sample[column]
    fractions = is_numeric(cells) and any(re.search(r"[.,]0*[1-9]", cell) for cell in cells)
    return fractions and plain(table.names[column]) != "position"


def _priced(roles: Roles) -> bool:
    return "close" in roles or "mid" in roles or {"bid", "ask"} <= roles.keys()


def _by_name(table: Table, names: dict[int, str]) -> Roles:
    columns: dict[str, list[int]] = {}
    for column, name in names.items():
        columns.setdefault(plain(name), []).append(column)
    if not {"o", "h", "l", "c"} <= columns.keys():
        # Single letters are also tickers.
        columns = {name: found for name, found in columns.items() if len(name) > 1}
    roles = {}
    for role in _NUMERIC:
        found = next((columns[name] for name in NAMES[role] if name in columns), [])
        if role == "close" and any(table.sample[c] != table.sample[found[0]] for c in found):
            raise table.error(f"several columns are called {names[found[0]]!r}; rename them")
        if found:
            roles[role] = found[0]
    if {"bid", "ask", "close"} <= roles.keys() and _is_blank(table, roles["close"]):
        del roles["close"]
    return roles


def _by_owner(table: Table, numeric: list[int]) -> dict[str, Roles]:
    """Assets side by side, in columns such as `Close AAPL` or `AAPL.Volume`."""
    known = {name for role in _NUMERIC for name in NAMES[role] if len(name) > 2}
    owners: dict[str, dict[int, str]] = {}
    for column in numeric:
        name = re.sub(r"[()',]", "", table.names[column])
        cuts = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[ _.:]+", name)]
        fits = [(a, b) for cut in cuts for a, b in (cut, cut[::-1]) if plain(a) in known and b]
        if fits:
            field, owner = max(fits, key=lambda fit: len(fit[0]))
            owners.setdefault(owner, {})[column] = field
    assets = {owner: _by_name(table, names) for owner, names in owners.items()}
    assets = {owner: roles for owner, roles in assets.items() if _priced(roles)}
    # One `Close x` among `Open`, `High` and `Low` is a previous close or the like.
    alone = len(assets) == 1 and len(next(iter(owners.values()))) == 1
    return {} if alone else assets


def _left(table: Table, numeric: list[int], roles: Roles) -> list[int]:
    """The columns that may be prices, where none is called that."""
    prices = [
        column
        for column in numeric
        if column not in roles.values()
        and (len(table.names[column]) == 1 or plain(table.names[column]) not in _NOT_A_PRICE)
        and plain(table.names[column]) not in NAMES["time"][:-1]
    ]
    if not prices or roles.keys() & {*_RANGE, "bid", "ask"} or ("volume" in roles and prices[1:]):
        raise table.error(
            f"no close or price column among {listed(table.names, 12)}; name it with --price"
        )
    return prices


def _by_column(table: Table, roles: Roles, columns: list[int]) -> dict[str, Roles]:
    """An asset for each column of prices. Only a lone one takes the other `roles`."""
    if len(columns) == 1 and (roles or not table.headed):
        return {
            "": {role: c for role, c in roles.items() if role != "adjusted"} | {"close": columns[0]}
        }
    assets = {table.names[column]: {"close": column} for column in columns}
    if len(assets) < len(columns):
        raise table.error("several price columns have the same name; rename them")
    return assets


def _with_worded_volume(table: Table, roles: Roles, numeric: list[int]) -> Roles:
    """Failing a plain volume, one such as `Volume BTC`: in the asset rather than in currency."""
    volumes = [c for c in numeric if re.match(_VOLUME_OF, table.names[c], re.I)]
    volumes.sort(key=lambda c: bool(re.search("usd|eur|quote", table.names[c], re.I)))
    return roles | {"volume": volumes[0]} if volumes and "volume" not in roles else roles


def _used(table: Table, roles: Roles) -> Roles:
    """The roles that are read."""
    roles = dict(roles)
    ticks = roles.pop("tick_volume", None)
    if ticks is not None and ("volume" not in roles or _is_blank(table, roles["volume"])):
        roles["volume"] = ticks
    if {"bid", "ask"} <= roles.keys():
        unused = {"mid", "spread"} | ({"volume"} if "close" not in roles else set())
    else:
        # Beside bars, a spread is in a broker's points and a depth is a level's number.
        unused = {"bid", "ask", "bid_size", "ask_size"} | (
            {"spread", "depth"} if "mid" not in roles else set()
        )
    if roles.get("adjusted") == roles.get("close"):
        unused.add("adjusted")
    return {role: column for role, column in roles.items() if role not in unused}


def _note_choices(table: Table, roles: Roles) -> None:
    names = {role: repr(table.names[column]) for role, column in roles.items()}
    price = names.get("close") or names.get("mid") or "the mid of {bid} and {ask}".format(**names)
    rival = f", not {names['adjusted']}" if "adjusted" in names else ""
    table.notes.append(f"price from {price}{rival} (--price)")
    if "volume" in names:
        table.notes.append(f"volume from {names['volume']}")


def _is_blank(table: Table, column: int) -> bool:
    return not any(re.search("[1-9]", cell) for cell in table.sample[column])
