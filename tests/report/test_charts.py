import base64
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

from marketloom.report.layout.axes import Axis, Ruler
from marketloom.report.layout.charts import Cells, Chart, Line


@pytest.mark.parametrize("kind", ["linear", "log"])
@settings(derandomize=True, deadline=None)
@given(st.floats(1e-9, 1e9), st.one_of(st.just(0), st.floats(1e-4, 1e6)))
def test_ticks_say_where_they_are_and_fit_a_phone(kind, low, growth):
    ruler = Ruler.of(Axis(kind=kind), np.array([low, low * (1 + growth), np.nan]))
    shown = [tick for tick in ruler.ticks() if not tick.spare]
    assert len(shown) >= 2
    assert len(" ".join(tick.text for tick in shown)) <= 52
    for tick in shown:
        value = float(tick.text.replace(",", "").replace("\N{MINUS SIGN}", "-"))
        assert ruler.place(value) == pytest.approx(tick.place, abs=0.01)


def test_a_line_breaks_where_a_logarithmic_axis_cannot_show_it():
    line = Line([0, 1, 2, 3, 4], [1, 10, 0, None, 100], "real")
    chart = Chart("", [line], Axis(limits=(0, 4)), Axis(kind="log", limits=(1, 100)))
    assert line.outline(*chart.rulers()) == "M0.0 100.0h0L25.0 50.0M100.0 0.0h0"


@pytest.mark.parametrize(("low", "signed"), [(0, False), (-4, True)])
def test_a_heat_map_starts_at_the_bottom_left_and_is_as_dense_as_its_values(low, signed):
    image = Cells(np.array([[4.0, 0], [0, 0], [0, 1]]), Axis(limits=(low, 4)), signed).image()
    opacity = imread(io.BytesIO(base64.b64decode(image.partition(",")[2])))[..., 3]
    assert opacity == pytest.approx(np.array([[0, 0, 0.25], [1, 0, 0]]), abs=0.01)
