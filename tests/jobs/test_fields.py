import json

import numpy as np
import pandas as pd
import pytest

import marketloom
from examples.volatility_curve import history
from marketloom.core.paths import Paths
from marketloom.data import read_paths
from marketloom.jobs.load import load
from marketloom.realism import compare_fields

SIZES = (8, 100, 200, 500)


def snapshots(rows=3000, seed=0):
    """Three levels a side, whose sizes are redrawn now and then. The deepest ask may be empty."""
    random = np.random.default_rng(seed)
    table = {"timestamp": pd.date_range("2024-03-04 10:00", periods=rows, freq="s")}
    for level in range(3):
        for side, sign in (("bid", -1), ("ask", 1)):
            choices = (*SIZES, 0) if (side, level) == ("ask", 2) else SIZES
            sizes = random.choice(choices, rows)[np.cumsum(random.random(rows) < 0.3) % rows]
            table[f"{side}_px_0{level}"] = 50 + sign * (level + 1) / 100
            table[f"{side}_sz_0{level}"] = sizes
    return pd.DataFrame(table)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    snapshots().to_csv(folder / "ACME.csv", index=False)
    marketloom.fit(folder / "ACME.csv", folder / "book", model="spde", steps=5, length=8)
    return folder


def test_the_report_judges_books_on_later_data(folder):
    field = json.loads((folder / "book/result.json").read_text())["field"]
    assert field["verdict"]["grade"] == "pass"
    assert np.shape(field["ks"]["map"]) == (8, 6)
    crps = {name: row["crps"] for name, row in field["crps"].items()}
    assert crps["simulated"] < min(crps["no change"], crps["a vector autoregression"])
    assert "There are no prices" in (folder / "book/report.html").read_text()


def test_path_i_depends_only_on_the_seed_and_is_the_same_on_every_grid(folder):
    model = load(folder / "book")
    paths = model.sample(70, seed=3).values
    assert set(paths.ravel()) == {0, *SIZES}
    assert paths[..., :-1].all()
    np.testing.assert_array_equal(model.sample(9, seed=3, start=60).values, paths[60:69])
    fine = model.changed({"step": 0.25, "positions": 10}).sample(70, seed=3)
    assert (fine.times[1], fine.times[-1]) == (0.25, 7)
    np.testing.assert_array_equal(fine.values[:, ::4, :5:2], paths[..., :3])
    coarse = model.changed({"step": 2, "length": 50}).sample(70, seed=3)
    np.testing.assert_array_equal(coarse.values[:, :4], paths[:, ::2])


def test_simulate_continues_a_given_book_and_evaluate_reads_the_file(folder, cli, tmp_path):
    recent = snapshots(5).assign(bid_sz_00=12_345)
    recent.to_csv(tmp_path / "now.csv", index=False)
    out = tmp_path / "books.csv"
    given = ("--given", tmp_path / "now.csv")
    assert cli("simulate", folder / "book", "-n", 200, "--out", out, *given).status == 0
    table = pd.read_csv(out)
    assert (table.dtypes[3:] == "int64").all()
    assert table.time[0] == "2024-03-04 10:00:04"
    held = (read_paths(out).channel("bid_1") == 12_345).mean(axis=0)
    assert held[0] == 1
    assert held[1] == pytest.approx(0.7, abs=0.1)
    assert marketloom.evaluate(out, folder / "ACME.csv")["field"]["verdict"]["grade"] == "fail"
    later = marketloom.evaluate(folder / "book", snapshots(1000, seed=1))
    assert later["field"]["verdict"]["grade"] == "pass"


def test_volatility_curves_stay_smooth_on_a_finer_grid():
    curves = history(1000)
    model = marketloom.fit(curves, model="spde", steps=5, length=8).model
    frame = marketloom.simulate(model, 64, given=curves, changes={"positions": 33, "step": 0.5})
    assert list(frame.columns[3:5]) == ["vol_0.8", "vol_0.8125"]
    values = frame.iloc[:, 3:].to_numpy()
    np.testing.assert_array_equal(values[0, ::2], curves.vol[-17:])
    assert np.abs(np.diff(values, 2)).max() < 0.01
    assert np.ptp(values[:, 16]) > 0.03


def test_a_fixed_start_and_fixed_ends_are_kept_exactly():
    moves = np.random.default_rng(0).normal(0, 0.1, (150, 6, 5))
    moves[:, 0], moves[..., [0, -1]] = 0, 0
    result = marketloom.fit(0.3 * np.exp(moves.cumsum(axis=1)), model="spde", steps=5)
    drawn = result.model.sample(500, seed=0).values
    assert set(drawn[:, 0].ravel()) == set(drawn[..., [0, -1]].ravel()) == {0.3}
    assert np.log(drawn[:, -1, 1:-1]).std() == pytest.approx(0.1 * 5**0.5, rel=0.15)


def test_a_field_without_memory_is_found_out():
    random = np.random.default_rng(0)
    real = random.standard_normal((400, 1, 4)) + 0.3 * random.standard_normal((400, 6, 4))
    shuffled = random.permuted(real, axis=0)
    found = compare_fields(*(Paths(values, np.arange(6), "abcd") for values in (real, shuffled)))
    assert found["measures"]["correlation over 1 step"]["state"] == "off"
    assert found["measures"]["standard deviation"]["state"] == "ok"
    assert found["verdict"]["grade"] == "fail"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--kernel", "rbf"), "--kernel must be id, sqr, cexp"),
        (("--set", "levels=4"), "has 3 levels a side, but 4 are needed"),
        (("--set", "seconds=600"), "the data is too short"),
        (("--set", "holdout=1"), "holdout must be a share"),
        (("--history", 8), "has no setting history"),
    ],
)
def test_bad_settings_get_one_line(folder, cli, tmp_path, options, cause):
    outcome = cli("fit", folder / "ACME.csv", "--model", "spde", "--out", tmp_path / "m", *options)
    assert outcome.status
    assert cause in outcome.err
    assert not (tmp_path / "m").exists()
