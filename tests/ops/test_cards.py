"""The kernels' GPU forms as PTX, on the stand-in for NVIDIA's driver."""

import os
import subprocess
import sys

from tests.cli.command import BUILD_DIR, ROOT


def test_operations_on_device_arrays_give_numpys_results():
    environment = os.environ | {
        "PYTHONPATH": str(BUILD_DIR / "python"),
        "LD_LIBRARY_PATH": str(BUILD_DIR / "tests/stand-in"),
    }
    command = [sys.executable, "-m", "tests.ops.on_a_card"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True, timeout=300)
