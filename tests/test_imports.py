"""Nobody waits for a library that their command does not use."""

import subprocess
import sys

import pytest

SLOW = {"arch", "jinja2", "matplotlib", "pandas", "pyarrow", "torch"}
JOBS = ["backtest", "calibrate", "demo", "evaluate", "fit", "impact", "inspect", "simulate", "tape"]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [(["cli"], SLOW | {"numpy"}), ([f"jobs.{job}" for job in JOBS], SLOW)],
)
def test_slow_libraries_wait_for_their_first_use(modules, unwanted):
    code = f"import sys, {', '.join(f'marketloom.{m}' for m in modules)}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not unwanted & set(imported)
