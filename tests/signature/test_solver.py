"""Lanes, strips, bands, tiles and threads change nothing."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from marketloom.signature import RBF, gram, paired, score
from marketloom.signature.solver.cpu.launch import _stages
from marketloom.signature.solver.tiles import tiles
from tests.signature.twin import (
    brownian,
    finite_differences,
    gradient_error,
    leaf,
    oracle,
    subdivided,
    value_error,
)

pytestmark = pytest.mark.filterwarnings("ignore:Detected a non-contiguous")


@settings(max_examples=40)
@given(*[st.integers(1, 40)] * 2, *[st.integers(2, 12)] * 2, st.integers(2, 6), st.booleans())
def test_any_shape_agrees_with_the_oracle(rows, columns, x_points, y_points, channels, rbf):
    x = leaf(brownian(rows, x_points, channels))
    y = leaf(brownian(columns, y_points, channels, seed=1))
    truth = oracle(x, y, 1.0 if rbf else None)
    for dtype, tolerance in ((torch.float32, 1e-3), (torch.float64, 1e-10)):
        values = gram(x.to(dtype), y.to(dtype), RBF() if rbf else None, tolerance=tolerance)
        assert value_error(values, truth) <= tolerance
        assert gradient_error(values, (x, y), truth, (x, y)) <= tolerance


@pytest.mark.parametrize("order", range(3))
def test_dyadic_orders_are_the_papers_scheme(order):
    x, y = brownian(2, 6, 2), brownian(2, 9, 2, seed=1)
    statics = np.exp(-((x[:, :, None] - y[:, None]) ** 2).sum(-1) / 2)
    expected = [finite_differences(static, order) for static in statics]
    assert paired(x, y, RBF(), dyadic_order=order) == pytest.approx(expected, rel=1e-13)
    assert torch.autograd.gradcheck(
        lambda a, b: paired(a, b, RBF(), dyadic_order=order), (leaf(x), leaf(y))
    )


def test_long_paths_are_differentiated_in_bands():
    x, y = leaf(brownian(1, 6, 2)), leaf(brownian(1, 6, 2, seed=1))
    values = gram(subdivided(x, 300), subdivided(y, 300), tolerance=1e-10)
    truth = oracle(x, y)
    assert value_error(values, truth) <= 1e-10
    assert gradient_error(values, (x, y), truth, (x, y)) <= 1e-10


@given(*[st.integers(1, 80)] * 2, st.integers(1, 4), st.integers(8, 23), st.integers(0, 2))
def test_tiles_cover_each_pair_once(rows, columns, groups, cost, kind):
    part = ("all", "upper", "distinct")[kind]
    counts = np.zeros((groups, rows, columns if part == "all" else rows), int)
    for tile in tiles(*counts.shape, part, 2**cost):
        np.add.at(counts[tile[:3]], tile.places, 1)
    assert (counts == np.triu(np.ones(counts.shape), (-rows, 0, 1)[kind])).all()


@pytest.mark.parametrize("copy", [False, True])
def test_a_symmetric_matrix_of_many_tiles_has_the_gradient_of_a_full_one(copy):
    x = leaf(brownian(40, 70, 2))
    y = leaf(brownian(40, 70, 2)) if copy else x
    inputs = (x, y) if copy else (x,)
    values, full = gram(x, y, RBF()), gram(x, y.flip(0), RBF()).flip(1)
    assert (values == values.T).all()
    assert value_error(values, full) <= 1e-4
    assert gradient_error(values, inputs, full, inputs) <= 1e-4


def test_threads_do_not_change_a_bit(monkeypatch):
    outcomes = []
    for threads in "13":
        monkeypatch.setenv("MARKETLOOM_THREADS", threads)
        x = leaf(brownian(70, 50, 3), torch.float32)
        loss = score(x, brownian(70, 50, 3, seed=1).astype("f4"), RBF())
        outcomes.append((loss.item(), torch.autograd.grad(loss, x)[0].tolist()))
    assert outcomes[0] == outcomes[1]


def test_a_processor_without_avx_gives_the_same_values_and_gradients(tmp_path):
    # It has another width of slot, which is also that of Arm.
    code = (
        "import torch; from marketloom.signature import RBF, gram\n"
        "x, y = torch.load('paths'); values = gram(x, y, RBF(), tolerance=1e-6)\n"
        "values.sum().backward(); torch.save((values, x.grad, y.grad), 'found')"
    )
    x, y = leaf(brownian(5, 20, 3)), leaf(brownian(7, 13, 3, seed=1))
    torch.save((x, y), tmp_path / "paths")
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path, env=generic)
    truth = oracle(x, y, 1.0)
    expected = truth, *torch.autograd.grad(truth.sum(), (x, y))
    for ours, theirs in zip(torch.load(tmp_path / "found"), expected, strict=True):
        assert (ours - theirs).norm() <= 1e-6 * theirs.norm()


def test_stopping_to_compile_an_order_does_not_change_a_bit():
    x, y = brownian(12, 9, 2, volatility=0.2), leaf(brownian(32, 9, 2, seed=1), torch.float32)
    x[6:] *= 4  # these need a higher order, when y already has part of its gradient
    _stages.cache_clear()
    first, again = (torch.autograd.grad(gram(x.astype("f4"), y).sum(), y)[0] for _ in range(2))
    assert (first == again).all()


def test_a_scores_memory_does_not_grow_with_its_pairs():
    x = leaf(brownian(2500, 2, 2), torch.float32)
    score(x[:2], x[2:4], RBF())
    tracemalloc.start()
    score(x, x.detach() + 0.1, RBF()).backward()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 1.5 * 2500**2  # less than one float32 for each pair


def test_numpy_users_do_not_import_torch():
    code = (
        "import sys, numpy as np; from marketloom.signature import RBF, Lift, score\n"
        "x = np.random.rand(3, 5, 2); x = Lift.fit(x)(x); score(x, x + 1, RBF())\n"
        "assert not {'torch', 'pandas', 'pydantic', 'pysiglib', 'rich'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
