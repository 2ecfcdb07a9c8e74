"""Nobody waits for a library that their command does not use."""

import subprocess
import sys

SLOW = {"arch", "jinja2", "matplotlib", "pandas", "pyarrow", "torch"}
JOBS = ["backtest", "calibrate", "demo", "evaluate", "fit", "impact", "inspect", "simulate", "tape"]


def imported_by(code):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    return set(output.splitlines()[-1].split())


def test_help_imports_no_slow_library():
    imported = imported_by("from marketloom.cli import main; main(['backtest', '--help'])")
    assert imported & {*SLOW, "numpy", "pydantic", "typer"} == {"typer"}


def test_jobs_import_slow_libraries_on_first_use():
    imported = imported_by(f"from marketloom import {', '.join(JOBS)}")
    assert imported & {*SLOW, "numpy"} == {"numpy"}
