"""The signature kernel against pySigLib: `python -m benchmarks.signature [PART]...`.

The parts are `score`, `sweep`, `memory`, `threads` and `cold`. Both libraries get the same threads
(`MARKETLOOM_THREADS`) and the same paths: time and Brownian motion.
"""

import hashlib
import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch

from marketloom.core.threads import parallel_map, thread_count
from marketloom.signature import RBF, gram, score

TOLERANCE = 1e-4
PEER_SETTINGS = [{"dyadic_order": order} for order in range(3)] + [
    {"method": "polynomial", "order": degree} for degree in range(2, 7)
]
PEER_CELLS = 2**20  # in the sweep, pySigLib's time is extrapolated from at most this many cells
SWEEP_SHAPES = [(1, 16), (8, 16), (512, 16), (1, 128), (32, 128), (8, 512), (1, 2048), (2, 2048)]


def brownian(paths, points, channels, dtype, seed):
    """Time in [0, 1], and Brownian channels whose variances add up to 2 at the end, or to 1."""
    steps = np.random.default_rng(seed).standard_normal((paths, points, channels))
    values = steps.cumsum(1) / math.sqrt(points * max((channels - 1) / 2, 1))
    values[..., 0] = np.linspace(0, 1, points)
    return torch.tensor(values, dtype=dtype)


def seconds(work, budget=0.03, least=1):
    """The best of as many runs as fit the budget, and of `least` at least."""
    times, stop = [], time.perf_counter() + budget
    while (start := time.perf_counter()) < stop or len(times) < least:
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(function, x, y, gradient):
    """The function's value or, with `gradient`, the gradient of its sum by x."""
    if not gradient:
        return function(x, y)
    x = x.clone().requires_grad_()
    return torch.autograd.grad(function(x, y).sum(), x)[0]


def peer(name, rbf, gradient, **setting):
    """pySigLib's function: from its plain interface, which is faster, unless for gradients."""
    import pysiglib
    import pysiglib.torch_api

    function = getattr(pysiglib.torch_api if gradient else pysiglib, name)
    static = pysiglib.RBFKernel(2.0) if rbf else None
    return partial(function, static_kernel=static, **({"n_jobs": thread_count()} | setting))


def error(kernel, scorer, x, y, gradient):
    """The worst error of a kernel or, if larger, that of the score's gradient, on a few paths."""
    exact = partial(peer, rbf=True, gradient=gradient, method="polynomial", order=16)
    truth = exact("sig_kernel_gram")(x.double(), y.double())
    worst = ((kernel(x, y) - truth).abs() / truth.abs().clamp(min=1)).max()
    if gradient:
        truth = run(exact("expected_sig_score"), x.double(), y.double(), gradient)
        worst = max(worst, (run(scorer, x, y, gradient) - truth).norm() / truth.norm())
    return float(worst)


def in_company(x, y):
    """Our kernel and score for a few paths, solved among all: a small call may keep more digits."""

    def kernel(a, b):
        padded = torch.cat([a, x[len(a) :]]), torch.cat([b, y[len(b) :]])
        return gram(*padded, RBF(1.0), tolerance=TOLERANCE)[: len(a), : len(b)]

    def scorer(a, b):
        within = kernel(a, a)
        return (within.sum() - within.trace()) / (len(a) * (len(a) - 1)) - 2 * kernel(a, b).mean()

    return kernel, scorer


def compare_score():
    """128 against 128 paths, in full, against the fastest setting that meets the tolerance."""
    for dtype, gradient in itertools.product((torch.float32, torch.float64), (False, True)):
        x, y = (brownian(128, 64, 3, dtype, seed) for seed in range(2))
        trials = []
        for setting in PEER_SETTINGS:
            kernel, scorer = (
                peer(f, True, gradient, **setting)
                for f in ("sig_kernel_gram", "expected_sig_score")
            )
            if (miss := error(kernel, scorer, x[:6], y[:6], gradient)) <= TOLERANCE:
                for batch in (8, 16, 32):
                    work = partial(run, partial(scorer, max_batch=batch), x[:32], y[:32], gradient)
                    trials.append((seconds(work), miss, setting | {"max_batch": batch}))
                if "method" in setting:
                    break  # higher degrees only cost more
        _, their_error, setting = min(trials, key=lambda trial: trial[0])
        scorer = partial(score, static_kernel=RBF(1.0), tolerance=TOLERANCE)
        our_error = error(*in_company(x, y), x[:6], y[:6], gradient)
        ours = seconds(partial(run, scorer, x, y, gradient), budget=1, least=3)
        rival = peer("expected_sig_score", True, gradient, **setting)
        theirs = seconds(partial(run, rival, x, y, gradient), budget=4)
        print(
            f"score, {dtype}, gradient {gradient}: {ours * 1e3:.1f} ms (error {our_error:.0e}); "
            f"pySigLib {theirs:.2f} s (error {their_error:.0e}, {setting}): "
            f"{theirs / ours:.0f} times"
        )


def compare_sweep():
    """Gram matrices, against pySigLib's cheapest settings, whether or not they are accurate."""
    ratios = {}
    cases = SWEEP_SHAPES, (2, 64), (torch.float32, torch.float64), (False, True), (False, True)
    for (paths, points), channels, dtype, rbf, gradient in itertools.product(*cases):
        x, y = (brownian(paths, points, channels, dtype, seed) for seed in range(2))
        kernel = partial(gram, static_kernel=RBF(1.0) if rbf else None, tolerance=TOLERANCE)
        run(kernel, x[:1, :16], y[:1, :16], gradient)  # loads the compiled code
        ours = seconds(partial(run, kernel, x, y, gradient), least=3)
        columns = min(paths, max(math.isqrt(PEER_CELLS) // points, 1))
        rows = min(paths, max(columns, thread_count()))
        few, jobs = (x[:rows].clone(), y[:columns].clone()), min(thread_count(), rows)
        rivals = (
            peer("sig_kernel_gram", rbf, gradient, n_jobs=jobs, **setting)
            for setting in (PEER_SETTINGS[0], PEER_SETTINGS[3])
        )
        theirs = min(seconds(partial(run, rival, *few, gradient), least=3) for rival in rivals)
        theirs *= paths**2 / (rows * columns)
        case = (
            f"{paths} x {paths} paths, {points} points, {channels} channels, {dtype}, "
            f"{'RBF' if rbf else 'linear'}, gradient {gradient}: {ours * 1e3:.3g} ms"
            + (f", pySigLib extrapolated from {rows} x {columns}" if columns < paths else "")
        )
        ratios[case] = theirs / ours
        print(f"{ratios[case]:6.1f} times  {case}", flush=True)
    for label, pick in (("worst", min), ("best", max)):
        case = pick(ratios, key=ratios.get)
        print(f"{label}: {ratios[case]:.1f} times at {case}")
    print(f"median of {len(ratios)} cases: {np.median(list(ratios.values())):.1f} times")


def measure_memory():
    """The rise of a fresh process's peak, after its imports."""
    long_score()  # so that it need not compile
    in_new_process("memory-here")


def long_score():
    x, y = (brownian(128, 256, 3, torch.float32, seed) for seed in range(2))
    run(partial(score, static_kernel=RBF(1.0)), x, y, True)


def peak_kilobytes():
    """From Linux's own count, since `getrusage` starts at the parent process's peak."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def measure_memory_here():
    before = peak_kilobytes()
    took = seconds(long_score)
    rise = (peak_kilobytes() - before) / 1024
    print(f"score and gradient, 128 against 128 paths of 256 points: {rise:.0f} MB, {took:.1f} s")


def compare_threads():
    """Two threads against one, beside what the machine gives to two threads that only hash."""
    x, y = (brownian(128, 64, 3, torch.float32, seed) for seed in range(2))
    jobs = {
        "score and gradient": partial(run, partial(score, static_kernel=RBF(1.0)), x, y, True),
        "hashing": partial(parallel_map, hashlib.sha512, [bytes(2**22)] * 16),
    }
    before = thread_count()
    for name, job in jobs.items():
        times = []
        for threads in (1, 2):
            os.environ["MARKETLOOM_THREADS"] = str(threads)
            times.append(seconds(job, budget=1.5))
        print(f"{name}: two threads give {times[0] / times[1]:.2f} times one")
    os.environ["MARKETLOOM_THREADS"] = str(before)


def measure_cold():
    """First calls in a process that has nothing in its cache, and in one that follows it."""
    with tempfile.TemporaryDirectory() as cache:
        for label in ("empty cache", "cached"):
            print(label, end=": ", flush=True)
            in_new_process("cold-here", NUMBA_CACHE_DIR=cache)


def measure_cold_here():
    x, y = (brownian(8, 16, 3, torch.float32, seed) / 2 for seed in range(2))
    calls = {
        "first gram": (partial(gram, static_kernel=RBF()), x, y, False),
        "then a gradient": (partial(score, static_kernel=RBF()), x, y, True),
        "the linear kernel": (gram, x, y, False),
        "float64": (partial(gram, static_kernel=RBF()), x.double(), y.double(), False),
        "a higher order": (partial(gram, tolerance=1e-9), x.double(), y.double(), False),
    }
    times = {name: seconds(partial(run, *call), budget=0) for name, call in calls.items()}
    print(", ".join(f"{name} {took:.2f} s" for name, took in times.items()))


def in_new_process(part, **environment):
    command = [sys.executable, "-m", "benchmarks.signature", part]
    subprocess.run(command, check=True, env=os.environ | environment)


if __name__ == "__main__":
    parts = {
        "memory": measure_memory,
        "score": compare_score,
        "threads": compare_threads,
        "sweep": compare_sweep,
        "cold": measure_cold,
    }
    in_child = {"memory-here": measure_memory_here, "cold-here": measure_cold_here}
    warnings.filterwarnings("ignore", "Detected a non-contiguous")
    torch.set_num_threads(thread_count())
    for part in sys.argv[1:] or parts:
        (parts | in_child)[part]()
