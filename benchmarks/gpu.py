"""The signature kernel and a Neural SDE training step on a GPU: `python -m benchmarks.gpu`.

It needs only Torch, Triton, NumPy, SciPy and Numba. If pySigLib's CUDA package is installed, its
fastest setting that meets the tolerance is the peer. Errors are against our CPU solver at 1e-10.
"""

import argparse
import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
import torch

from benchmarks.signature import PEER_SETTINGS, TOLERANCE, brownian, peer, run, seconds
from marketloom.core.errors import SettingError
from marketloom.core.paths import Paths
from marketloom.neural.device import resolve
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import SdeLearner
from marketloom.neural.threads import one_thread
from marketloom.scenarios import split
from marketloom.signature import RBF, score

POINTS = 64


def milliseconds(work, device):
    """The best time after a first run, which compiles, with the device's queue drained."""

    def finished():
        work()
        if device == "cuda":
            torch.cuda.synchronize()

    finished()
    return 1e3 * seconds(finished, budget=0.5, least=3)


def error(scorer, x, y):
    """That of the score or of its gradient, whichever is larger, on 6 against 6 paths."""
    exact, errors = partial(score, static_kernel=RBF(1.0), tolerance=1e-10), []
    for gradient in (False, True):
        truth = run(exact, x[:6].cpu().double(), y[:6].cpu().double(), gradient)
        miss = (run(scorer, x[:6], y[:6], gradient).cpu() - truth).norm()
        errors.append(float(miss / (truth.norm() if gradient else truth.abs().clamp(min=1))))
    return max(errors)


def fastest_peer(x, y, device):
    """(milliseconds, setting), or None if pySigLib cannot run on the device."""
    if not find_spec("pysiglib") or (device == "cuda" and not find_spec("pysiglib_cuda")):
        return None
    trials = []
    for setting in PEER_SETTINGS:
        if error(peer("expected_sig_score", True, True, **setting), x, y) > TOLERANCE:
            continue
        for batch in {min(size, len(x)) for size in (16, 64, 128)}:
            scorer = peer("expected_sig_score", True, True, max_batch=batch, **setting)
            try:
                took = milliseconds(partial(run, scorer, x, y, True), device)
            except (RuntimeError, MemoryError) as failure:
                print(f"pySigLib, {setting}, batches of {batch}: {failure}")
                continue
            trials.append((took, setting | {"max_batch": batch}))
        if "method" in setting:
            break  # higher degrees only cost more
    return min(trials, key=lambda trial: trial[0], default=None)


def time_kernel(paths, device):
    x, y = (brownian(paths, POINTS, 3, torch.float32, seed).to(device) for seed in range(2))
    scorer = partial(score, static_kernel=RBF(1.0), tolerance=TOLERANCE)
    ours = milliseconds(partial(run, scorer, x, y, True), device)
    print(
        f"score and gradient, {paths} against {paths} paths of {POINTS} points: "
        f"{ours:.2f} ms (error {error(scorer, x, y):.0e})"
    )
    if rival := fastest_peer(x, y, device):
        print(f"pySigLib, {rival[1]}: {rival[0]:.2f} ms: {rival[0] / ours:.1f} times")
    else:
        print("no peer: pySigLib is not installed for this device, or no setting of it would do")


def time_step(device):
    prices = (0.2 * brownian(2048, POINTS, 2, torch.float64, 0)[..., 1:]).exp().numpy()
    parts = split(Paths(prices, np.arange(POINTS), ["price"]), POINTS)
    for place in dict.fromkeys([device, "cpu"]):
        with one_thread():
            learner = SdeLearner(*parts, Architecture(), device=place)
            took = milliseconds(partial(learner.step, np.random.default_rng(0)), place)
        print(
            f"a step of the default fit, {learner.objective.windows} paths, {place}: {took:.1f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--paths", type=int, default=128)
    options = parser.parse_args()
    try:
        device = resolve(options.device)
    except SettingError as refusal:
        parser.exit(1, f"{refusal}\n")
    print(torch.cuda.get_device_name() if device == "cuda" else "CPU")
    warnings.filterwarnings("ignore", "Detected a non-contiguous")
    time_kernel(options.paths, device)
    time_step(device)


if __name__ == "__main__":
    main()
