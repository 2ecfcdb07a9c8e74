import html
import json
import re

import numpy as np
import pytest

from marketloom.core.words import number
from marketloom.report import Result
from marketloom.report.layout.axes import Axis
from marketloom.report.layout.charts import Chart, Line
from marketloom.report.layout.page import Bullets, Marked, Page, Section, Table, Tile, Verdict

NAME = '<script>"$a_$ & 円</script>'


def page(content):
    figure = Chart(
        NAME, [Line([0, 1], [0, 0], "real", NAME)], Axis(NAME), Axis.of_rows([NAME]), NAME
    )
    table = Table([NAME, "b"], [[Marked(NAME, "bad"), content["value"][0]]], NAME)
    verdict = Verdict(NAME, "good", [NAME], [Tile(NAME, NAME, NAME)], {NAME: [NAME]}, [NAME])
    return Page(NAME, NAME, verdict, [Section(NAME, [NAME, Bullets([NAME]), table, figure])])


@pytest.fixture(scope="module")
def result():
    content = {"value": np.array([1234.5678, np.nan])}
    return Result(content, page=page, summary=lambda _: "Fine.", folder="out")


def test_names_stay_text_on_the_page_and_in_figures(result):
    assert "<script" not in result.html
    figure = re.search("<figure.*</figure>", result.html, re.S)[0]
    assert html.unescape(figure).count(NAME) == 6


def test_the_page_needs_nothing_from_elsewhere(result):
    assert all(
        url.startswith(("data:", "#")) for url in re.findall(r'(?:src|href)="(.*?)"', result.html)
    )


def test_a_result_is_its_saved_json_and_shows_itself(result, tmp_path):
    result.write(tmp_path)
    assert json.loads((tmp_path / "result.json").read_text()) == dict(result)
    assert "1,235" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert str(result).splitlines()[0] == "Fine."
    assert result._repr_html_().count("<") == 2


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.012345, "0.0123"), (123456.7, "123,457"), (12, "12"), (-0.0, "0"), (1e-9, "1e-09")],
)
def test_numbers(value, text):
    assert number(value) == text
