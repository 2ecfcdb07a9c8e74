"""Every command and public function: time and peak memory, small and large, cold and warm.

    python -m benchmarks.everything [commands] [functions] [WORD...]

Words pick the cases whose names hold one. Each figure comes from a new process, and a cold one has
no compiled code. The inputs are simulated here, so it needs no data.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.everything.commands import COMMANDS, INPUTS
from benchmarks.everything.functions import FUNCTIONS

ROOT = Path(__file__).parents[2]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def run(module, words, folder, cold=False):
    """One new process of `python -m module`."""
    search = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search}
    if cold:
        environment["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-m", module, *words],
            cwd=folder,
            env=environment,
            stdout=out,
            stderr=errors,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        for file in (out, errors):
            file.seek(0)
        if status:
            sys.exit(f"{' '.join(words)} failed: {errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1e3, out.read())


def command(text, folder, cold=False):
    return run("marketloom", text.split() + ["--overwrite"] * ("--out" in text), folder, cold)


def command_row(name, folder):
    text, small, large = COMMANDS[name]
    with tempfile.TemporaryDirectory() as scratch:
        text = text.replace("--out ", f"--out {scratch}/")
        cold, warm = (command(text.format(small), folder, cold) for cold in (True, False))
        cells = [name, small, duration(cold.seconds), duration(warm.seconds), memory(warm)]
        if large is None:
            return [*cells, "", "", ""]
        big = command(text.format(large), folder)
    return [*cells, large, duration(big.seconds), memory(big)]


def function_row(name, folder):
    _, unit, small, large = FUNCTIONS[name]

    def calls(size, cold=False):
        found = run("benchmarks.everything.functions", [name, str(size)], folder, cold)
        return *(duration(float(seconds)) for seconds in found.printed.split()[-2:]), memory(found)

    cells = [name, f"{small:,} {unit}" if unit else "", calls(small, cold=True)[0], *calls(small)]
    return cells + (["", "", ""] if large is None else [large, *calls(large)[1:]])


def duration(seconds):
    number, unit = (seconds, "s") if seconds >= 0.1 else (1000 * seconds, "ms")
    return f"{float(f'{number:.2g}'):g} {unit}"


def memory(found):
    return f"{found.megabytes:,.0f}"


def print_row(cells):
    print("|", " | ".join(f"{c:,}" if isinstance(c, int) else c for c in cells), "|", flush=True)


TABLES = {
    "commands": (COMMANDS, command_row, "command small cold warm MB large warm MB"),
    "functions": (FUNCTIONS, function_row, "function small cold first again MB large again MB"),
}


def main(words):
    picked = [word for word in words if word not in TABLES]
    with tempfile.TemporaryDirectory() as folder:
        for file, text in INPUTS.items():
            command(f"{text} --out {file}", folder)
        for table in [word for word in words if word in TABLES] or TABLES:
            cases, row, header = TABLES[table]
            print()
            print_row(header.split())
            print_row(["---"] * len(header.split()))
            for name in cases:
                if not picked or any(word in name for word in picked):
                    print_row(row(name, folder))


if __name__ == "__main__":
    main(sys.argv[1:])
