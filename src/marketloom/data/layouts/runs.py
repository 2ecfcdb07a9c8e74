"""Ready-made paths under other names: a row for each scenario, simulation or run, and each time."""

from marketloom.core.paths import Paths
from marketloom.data.layouts import paths
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.tables import Table
from marketloom.data.tables.names import NAMES

_NOUNS = ("path", "scenario", "sim", "simulation", "run", "sample", "trial", "trajectory")
_RUN = [noun + suffix for noun in _NOUNS for suffix in ("", "id", "no", "number", "index")]
_STEP = ("step", "timestep")
_TIME = (*NAMES["time"], *NAMES["date"])


def fits(table: Table, reading: Reading) -> bool:
    """Only where several runs of one symbol share their times; otherwise the rows are series."""
    run, time = table.find(*_RUN), table.find(*_STEP, *_TIME)
    if table.has("path", "step") or None in (run, time) or reading.column.keys() - {"label"}:
        return False
    # Without steps, a time of day counts with its date.
    date = table.find(*_STEP, *NAMES["date"])
    when = f"c{time}" if date is None else f"c{time}, c{date}"
    keys = [f"c{run}", when, f"c{run}, c{time}"]
    if (symbol := table.find("symbol", "ticker")) is not None:
        keys.append(f"c{symbol}")
    distinct = ", ".join(f"count(DISTINCT ({key}))" for key in keys)
    (counts,) = table.cursor.sql(f"SELECT count(*), {distinct} FROM {table.relation}").fetchall()
    rows, runs, times, pairs, *symbols = (count - table.preamble for count in counts)
    return runs > 1 and runs * times == pairs == rows and sum(symbols) <= 1


def read(table: Table, reading: Reading) -> list[Paths]:
    roles = {table.find(*_TIME): "time", table.find(*_STEP): "step", table.find(*_RUN): "path"}
    names = [roles.get(column, name) for column, name in enumerate(table.names)]
    return paths.read(table.renamed(names), reading)


LAYOUT = Layout("paths", fits, read)
