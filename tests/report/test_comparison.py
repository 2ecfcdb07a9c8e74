from dataclasses import replace

import numpy as np

from marketloom import report
from marketloom.core.folder import plain
from marketloom.realism import compare_days, compare_forecasts, compare_orders, compare_paths
from tests.realism.samples import toy_days, toy_tape, walks


def test_the_fit_page_says_first_when_a_baseline_wins():
    real, model, right = (
        walks(200, seed, volatility=v).select(["a"]) for seed, v in enumerate([0.01, 0.004, 0.01])
    )
    content = {
        "title": "A fit",
        "subtitle": "",
        "comparison": compare_paths(real, model, baselines={"GARCH": right}),
        "forecasts": compare_forecasts(real, model, baselines={"GARCH": right}, history=real),
        "losses": {"training": {"step": [1, 2], "loss": [np.inf, 1.0]}},
        "best_step": 2,
    }
    result = report.Result(content, page=report.fit_page, summary=report.fit_summary)
    verdict = result.html[: result.html.index("<nav>")]
    for sentence in ("A baseline wins: GARCH", "worse than GARCH", "Prices move too little"):
        assert sentence in verdict
        assert sentence in str(result)
    assert 'aria-label="Losses"' in result.html


def test_one_real_day_against_a_flat_market_renders_without_a_verdict():
    flat = replace(toy_days(4, 0), values=np.tile([100.0, 0.0], (4, 121, 1)))
    comparison = plain(compare_days(toy_days(1, 1), flat))
    orders = plain(compare_orders([toy_tape(0, rounds=300)], [toy_tape(1, rounds=300, spread=800)]))
    content = {"title": "", "subtitle": "", "comparison": comparison, "orders": orders}
    html = report.evaluation_page(content).html()
    assert "No verdict: 1 real day cannot" in html
    assert ">ok<" not in html
    assert "Spread (bp) is too high" in html
