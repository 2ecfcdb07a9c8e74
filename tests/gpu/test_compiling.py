import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_kernel_compiles_for_sm_90_without_shared_memory():
    pytest.importorskip("triton")
    # A process that interprets kernels cannot also compile them.
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    command = [sys.executable, Path(__file__).with_name("compiling.py")]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    kernels = [json.loads(line) for line in output.splitlines()]
    assert len(kernels) == 5
    assert all(kernel["bytes"] and kernel["arch"] == 90 for kernel in kernels)
    assert not any(kernel["shared"] for kernel in kernels)  # each gather became a shuffle
