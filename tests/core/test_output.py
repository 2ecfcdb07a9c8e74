import errno
import json
import subprocess
import sys

import numpy as np
import pytest

from marketloom import Market, load
from marketloom.core.errors import ModelError, OutputError
from marketloom.core.folder import Saved, read_model, write_model
from marketloom.core.output import whole_file, whole_folder
from marketloom.core.tables import write_table


def save(out, count, **options):
    with whole_folder(out, **options) as draft:
        Market("paper").changed({"noise.count": count}).save(draft.folder)


@pytest.fixture
def model(tmp_path):
    save(tmp_path / "model", 1)
    return tmp_path / "model"


def test_an_output_is_replaced_only_when_asked_and_keeps_the_users_files(model):
    (model / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="--overwrite"):
        save(model, 2)
    save(model, 3, overwrite=True)
    assert load(model).settings.noise.count == 3
    assert (model / "notes.txt").read_text() == "mine"
    assert [entry.name for entry in model.parent.iterdir()] == ["model"]


def test_inside_an_output_only_its_own_files_go(model):
    for name in ("old/day.csv", "mixed/day.csv", "mixed/notes.txt", "study/result.json"):
        (model / name).parent.mkdir(exist_ok=True)
        (model / name).write_text("earlier")
    with whole_folder(model, overwrite=True, own=["old/*.csv"]) as draft:
        (draft.inside("mixed").folder / "day.csv").write_text("new")
    assert not (model / "old").exists()
    assert {str(f.relative_to(model)): f.read_text() for f in model.rglob("*.*")} == {
        "mixed/day.csv": "new",
        "mixed/notes.txt": "earlier",
        "study/result.json": "earlier",
    }


def test_a_users_copy_of_an_output_in_a_folder_of_their_own_stays(model):
    (model / "days/best").mkdir(parents=True)
    (model / "days/best/1.csv").touch()
    with whole_folder(model, overwrite=True, own=["days/*.csv"]):
        pass
    assert (model / "days/best/1.csv").exists()


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(OutputError, match="other files"):
        save(tmp_path, 1, overwrite=True)


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), OutputError)],
)
def test_a_failure_keeps_the_earlier_output_and_the_checkpoints(model, fault, seen):
    def fail():
        with whole_folder(model, overwrite=True) as draft:
            (draft.folder / "model.json").write_text("half")
            (draft.checkpoints / "step").write_text("7")
            raise fault

    with pytest.raises(seen):
        fail()
    assert load(model).settings.noise.count == 1
    with whole_folder(model, overwrite=True) as draft:
        assert (draft.checkpoints / "step").read_text() == "7"


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_kill_at_any_rename_leaves_a_whole_model(model, renames):
    code = f"""
import os, pathlib, sys
from marketloom.core.folder import Saved, write_model
from marketloom.core.output import whole_folder
rename, done = pathlib.Path.rename, []
def dying(source, target):
    if len(done) < {renames}:
        done.append(rename(source, target))
    if len(done) == {renames}:
        os._exit(9)
pathlib.Path.rename = dying
with whole_folder(sys.argv[1], overwrite=True) as draft:
    write_model(draft.folder, Saved("new", {{}}, {{}}))
"""
    assert subprocess.run([sys.executable, "-c", code, model]).returncode == 9
    assert read_model(model).kind == ("new" if renames == 2 else "market")
    save(model, 5, overwrite=True)
    assert load(model).settings.noise.count == 5


def test_two_runs_cannot_share_an_output(model, tmp_path):
    with whole_folder(model, overwrite=True), pytest.raises(OutputError, match="another run"):
        save(model, 2, overwrite=True)
    with whole_file(tmp_path / "a.csv") as draft:
        draft.write_text("first")
        with pytest.raises(OutputError, match="another run"):
            write_table(tmp_path / "a.csv", [{"x": np.ones(1)}])
    assert (tmp_path / "a.csv").read_text() == "first"


@pytest.mark.parametrize("name", ["model.json", "market.toml"])
@pytest.mark.parametrize("kept", [0, 0.2, 0.5])
def test_a_truncated_model_is_called_damaged(model, name, kept):
    lines = (model / name).read_text().splitlines(keepends=True)
    (model / name).write_text("".join(lines[: int(kept * len(lines))]))
    with pytest.raises(ModelError, match="damaged"):
        load(model)


def test_changed_weights_and_later_formats_are_refused(tmp_path):
    write_model(tmp_path, Saved("any", {}, {"w": np.arange(4.0)}))
    assert read_model(tmp_path).arrays["w"].tolist() == [0, 1, 2, 3]
    weights = tmp_path / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"x")
    with pytest.raises(ModelError, match="damaged"):
        read_model(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="later marketloom"):
        read_model(tmp_path)


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    write_table(tmp_path / "a.csv", [{"=1+1": np.ones(1), "a,b": np.ones(1)}])
    assert (tmp_path / "a.csv").read_text() == '\'=1+1,"a,b"\n1,1\n'


@pytest.mark.parametrize(
    "command", ["backtest --quantity 5", "impact", "tape", "evaluate --against absent.csv"]
)
def test_a_report_never_replaces_a_model(cli, model, command):
    name, *options = command.split()
    status, _, err = cli(name, model, *options, "--out", model, "--overwrite")
    assert (status, "holds a model" in err) == (1, True)
    assert load(model).settings.noise.count == 1


def test_a_new_tape_leaves_none_of_the_earlier_one(cli, tmp_path):
    tape = ("tape", "paper", "--set", "exchange.close=10:00", "--out", tmp_path / "tape")
    cli(*tape)
    cli(*tape, "--format", "lobster", "--seed", 1, "--overwrite")
    assert {entry.name for entry in (tmp_path / "tape").iterdir()} == {"lobster", "result.json"}


def test_a_folder_of_models_points_to_one(model):
    with pytest.raises(ModelError, match=r"inside it, such as .*model$"):
        load(model.parent)
