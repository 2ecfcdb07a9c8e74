"""A real Dask scheduler and workers on this machine, started as a user starts them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def loopback_cluster(count):
    """The scheduler's address and the processes of `count` workers, each with one thread."""
    from distributed import Client

    environment = os.environ | {"MARKETLOOM_THREADS": "1", "PYTHONPATH": str(Path.cwd())}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def start(*arguments):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        file = Path(folder) / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", folder)
        processes = [start("worker", "--scheduler-file", file, *options) for _ in range(count)]
        while not (file.exists() and file.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise RuntimeError("the Dask scheduler did not start")
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        yield address, processes
