"""The generated kernels on a Mac's GPU, or else on the stand-in, which compiles in strict mode."""

import json
import subprocess
import sys

import pytest

from tests.apple.test_metal_device import IS_MAC, with_metal
from tests.cli.command import ROOT


def test_operations_give_the_references_results(crosswarp):
    best = json.loads(crosswarp.output("devices --json", env=with_metal()))[0]
    if IS_MAC and best["name"] != "metal":
        pytest.skip("this Mac has no GPU that Metal can use")
    command = [sys.executable, "-m", "pytest", "--quiet", "tests/ops/on_an_apple_gpu.py"]
    run = subprocess.run(
        command, env=with_metal(), cwd=ROOT, capture_output=True, text=True, timeout=600
    )
    assert run.returncode == 0, run.stdout + run.stderr
