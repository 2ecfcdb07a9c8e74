"""Work out what each column of a table means."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from marketloom.data.headerless import roles_by_content
from marketloom.data.names import NAMES, is_known, plain
from marketloom.data.numbers import is_numeric
from marketloom.data.reading import Reading
from marketloom.data.series import listed
from marketloom.data.stamps import Timing, find_timing
from marketloom.data.tables import Table

Roles = dict[str, int]

_VOLUME_OF = r"vol(ume)?[ _(]+(?!ma\b|[se]ma|av|\d)"
_RANGE = ("open", "high", "low")
_NUMERIC = [role for role in NAMES if role not in ("time", "date", "symbol", "other")]
_NOT_A_PRICE = {
    name for role in ("other", "volume", "tick_volume", "trades") for name in NAMES[role]
}


class Layout(NamedTuple):
    """`assets` has the columns of each asset that a row holds; an unnamed one's key is ""."""

    timing: Timing | None
    assets: dict[str, Roles]
    symbol: int | None
    label: int | None


def column_named(table: Table, name: str) -> int:
    """The position of the column that the user named."""
    for spell in (str, plain):
        spelled = [spell(other) for other in table.names]
        if spell(name) in spelled:
            return spelled.index(spell(name))
    raise table.error(f"no column {name!r}; the columns are {listed(table.names, 12)}")


def find_layout(table: Table, reading: Reading) -> Layout:
    """The meaning of a table's columns, from the options, their names and their content."""
    given = {role: column_named(table, name) for role, name in reading.column.items()}
    timing = find_timing(table, reading, [given.pop(r) for r in ("time", "date") if r in given])
    label, symbol = given.pop("label", None), given.pop("symbol", None)
    taken = {*(timing.columns if timing else ()), label, symbol, *given.values()}
    free = [column for column in range(len(table.names)) if column not in taken]
    if symbol is None:
        symbol = _symbol_column(table, free)
    numeric = [
        column
        for column in free
        if column != symbol
        and not table.types[column].startswith(("TIME", "DATE"))
        and (table.names[column] if table.headed else any(table.sample[column]))
        and is_numeric(table.sample[column])
    ]
    if table.headed and not given and _are_tickers([table.names[column] for column in numeric]):
        chosen = [column_named(table, name) for name in reading.price] or numeric
        return Layout(timing, {table.names[c]: {"close": c} for c in chosen}, symbol, label)
    if table.headed:
        roles = _by_name(table, {column: table.names[column] for column in numeric}) | given
    elif given or reading.price or timing is None or len(numeric) < 2:
        roles = given
    else:
        roles = roles_by_content(table, numeric, reading.decimal)
    if reading.price:
        assets = _chosen(table, roles, reading.price)
    elif _priced(roles):
        assets = {"": roles}
    else:
        assets = _by_owner(table, numeric) or _one_a_column(table, numeric, roles)
    assets = {name: _used(table, roles, numeric, not name) for name, roles in assets.items()}
    if timing is None and {"open", "volume", "bid"} & next(iter(assets.values())).keys():
        raise table.error(
            f"no time column among {listed(table.names, 12)}; name it with --column time=NAME"
        )
    return Layout(timing, assets, symbol, label)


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


def _one_a_column(table: Table, numeric: list[int], roles: Roles) -> dict[str, Roles]:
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
    return _chosen(table, roles, [table.names[column] for column in prices], prices)


def _chosen(
    table: Table, roles: Roles, names: Iterable[str], columns: list[int] | None = None
) -> dict[str, Roles]:
    columns = columns or [column_named(table, name) for name in names]
    if len(columns) == 1 and (roles or not table.headed):
        return {
            "": {role: c for role, c in roles.items() if role != "adjusted"} | {"close": columns[0]}
        }
    assets = {table.names[column]: {"close": column} for column in columns}
    if len(assets) < len(columns):
        raise table.error("several price columns have the same name; rename them")
    return assets


def _used(table: Table, roles: Roles, numeric: list[int], only_asset: bool) -> Roles:
    """The roles that are read, with a note of each choice."""
    roles = dict(roles)
    if only_asset and "volume" not in roles:
        volumes = [c for c in numeric if re.match(_VOLUME_OF, table.names[c], re.I)]
        volumes.sort(key=lambda c: bool(re.search("usd|eur|quote", table.names[c], re.I)))
        roles |= {"volume": volumes[0]} if volumes else {}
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
    roles = {role: column for role, column in roles.items() if role not in unused}
    if only_asset:
        price = [repr(table.names[roles[r]]) for r in ("close", "mid", "bid", "ask") if r in roles]
        source = (
            price[0] if "close" in roles or "mid" in roles else "the mid of " + " and ".join(price)
        )
        rival = f", not {table.names[roles['adjusted']]!r}" if "adjusted" in roles else ""
        table.notes.append(f"price from {source}{rival} (--price)")
        table.notes += [
            f"volume from {table.names[c]!r}" for r, c in roles.items() if r == "volume"
        ]
    return roles


def _is_blank(table: Table, column: int) -> bool:
    return not any(re.search("[1-9]", cell) for cell in table.sample[column])
