"""Models stay on their device and give the CPU's results: on a GPU, or else on a stand-in."""

from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
import torch

import marketloom
from marketloom.calibration import make_objective
from marketloom.core.errors import ModelError, SettingError
from marketloom.neural.device import gpu_memory, replayed, resolve
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import SdeLearner
from marketloom.scenarios import split
from tests.jobs.test_fields import snapshots
from tests.neural.gan.samples import made_days
from tests.neural.remote import stand_in
from tests.scenarios.samples import business_days, walk

REAL = torch.cuda.is_available()


@pytest.fixture
def gpu(monkeypatch):
    """A context in which `cuda` works. On the stand-in, it checks that the device was used."""

    @contextmanager
    def used(graphs=False):
        with nullcontext() if REAL else stand_in(monkeypatch) as rules:
            yield
        assert REAL or (rules.operations and bool(rules.replays) == graphs)

    return used


@pytest.mark.parametrize(
    ("shape", "loss", "history"),
    [
        ({"jumps": True}, "kernel", 0),
        ({}, "kernel", 4),
        ({"solver": "reversible-heun"}, "kernel", 0),
        ({}, "truncated", 0),
        ({}, "gan", 0),
    ],
)
def test_steps_of_the_sde_are_those_of_the_cpu(gpu, shape, loss, history):
    architecture = Architecture(**shape)
    parts = split(walk(200, 8, 1 + architecture.jumps), 4, history)

    def trained(device):
        learner = SdeLearner(*parts, architecture, loss, lambda x: x.std() / 99, device=device)
        losses = [learner.step(np.random.default_rng(step)) for step in range(2)]
        return losses, learner.model.first.grad.numpy(force=True)

    expected = trained("cpu")
    with gpu(graphs=architecture.solver == "euler"):
        found = trained(resolve("cuda"))
    assert found[0] == pytest.approx(expected[0], rel=0.02)
    assert np.linalg.norm(found[1] - expected[1]) <= 0.02 * np.linalg.norm(expected[1])


@pytest.mark.parametrize(
    ("model", "data", "settings"),
    [
        ("sde", lambda: business_days(600), {"length": 4}),
        ("spde", snapshots, {"length": 4}),
        ("gan", made_days, {}),
    ],
)
def test_a_model_trained_on_one_device_samples_on_both(gpu, tmp_path, model, data, settings):
    with gpu(graphs=model != "gan"):
        marketloom.fit(data(), tmp_path / "model", model=model, steps=2, device="cuda", **settings)
    with gpu(graphs=model != "gan"):
        found = marketloom.simulate(tmp_path / "model", 40, device="cuda")
    expected = marketloom.simulate(tmp_path / "model", 40, device="cpu")
    # Prices on ticks and sizes in lots can round the other way.
    numbers = (table.select_dtypes("number") for table in (found, expected))
    assert np.isclose(*numbers, rtol=1e-2 if REAL else 1e-4).mean() > 0.99

    if model == "sde":
        with gpu(graphs=True):
            marketloom.evaluate(tmp_path / "model", data(), n=32, device="cuda")
    if model == "gan":
        days = data().paths[1::2]
        expected = make_objective("discriminator", days, tmp_path / "model").scores(days)
        with gpu():
            objective = make_objective("discriminator", days, tmp_path / "model", resolve("cuda"))
            np.testing.assert_allclose(objective.scores(days), expected, rtol=1e-2)


@pytest.mark.skipif(REAL, reason="tests the stand-in")
def test_the_stand_in_notices_stray_tensors(monkeypatch):
    with stand_in(monkeypatch):
        there = torch.ones(2, device=resolve("cuda"))
        with pytest.raises(AssertionError, match="mixes devices"):
            there + torch.ones(2)
        with pytest.raises(AssertionError, match="cannot be captured"):
            replayed("copies", lambda x: x + torch.ones(2).to(x), there)


@pytest.mark.parametrize(
    "command",
    [
        ("fit", "prices.csv"),
        ("simulate", "paper", "-n", 1),
        ("evaluate", "paper", "--against", "prices.csv"),
        ("calibrate", "prices.csv"),
    ],
)
@pytest.mark.parametrize(("name", "message"), [("cuda", "needs an NVIDIA GPU"), ("gpu", "must be")])
def test_an_absent_device_is_one_line(cli, tmp_path, monkeypatch, command, name, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    outcome = cli(*command, "--device", name, "--out", tmp_path / "out.csv")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert not any(tmp_path.iterdir())


def test_what_cannot_use_a_gpu_says_so(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert resolve("auto") == "cpu"
    with pytest.raises(SettingError, match="only neural models"):
        marketloom.simulate("paper", 1, device="cuda")
    with pytest.raises(SettingError, match="CPU only"):
        marketloom.fit(business_days(600), model="gbm", device="cuda")
    with pytest.raises(SettingError, match="objectives that use a GAN"):
        marketloom.calibrate(made_days(), device="cuda")
    with pytest.raises(SettingError, match="leave out --scheduler"):
        resolve("cuda", scheduler="any")


def test_only_running_out_of_memory_is_translated():
    for error in (torch.OutOfMemoryError("20 GiB"), RuntimeError("CUDA error: out of memory")):
        with pytest.raises(ModelError, match="use --device cpu"), gpu_memory():
            raise error
    with pytest.raises(RuntimeError, match="illegal"), gpu_memory():
        raise RuntimeError("CUDA error: illegal memory access")
