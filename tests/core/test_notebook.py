from dataclasses import replace

import numpy as np

from marketloom import Market, Paths
from marketloom.data import trading_days
from tests.data.made import minute_bars


def cells(thing):
    rows = thing._repr_html_().split("<tr>")[1:]
    return [[cell.split("</td>")[0] for cell in row.split("<td>")[1:]] for row in rows]


def test_paths_show_the_ends_of_their_table():
    paths = Paths(np.arange(400.0).reshape(100, 4, 1), np.arange(4), ["<b>x"])
    shown = np.array(cells(paths), float)
    np.testing.assert_array_equal(shown, paths.to_frame().iloc[np.r_[:5, -5:0]])
    assert "<b>x" not in paths._repr_html_()


def test_days_show_their_totals_and_notes():
    frame = minute_bars()
    days = replace(trading_days(frame), notes=("<script>",))
    assert float(cells(days)[0][-1]) == frame.volume[:390].sum()
    assert "&lt;script&gt;" in days._repr_html_()


def test_a_market_shows_what_is_not_a_default():
    shown = {name: value for name, value, _ in cells(Market("paper"))}
    assert shown["noise.count"] == "1000"
    assert "exchange.tick" not in shown
