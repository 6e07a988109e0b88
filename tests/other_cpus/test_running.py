"""Code for other x86 CPUs gives the right results on this one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR, TIMEOUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="that compiler is built on Linux")


@pytest.mark.parametrize(
    ("cpu", "needs", "program", "tests"),
    [
        # On the first x86-64, fma, rounding and the conversions of half are library calls.
        ("x86-64", "sse2", "kernel_lib", "Maths.SimpleFunctions*"),
        ("x86-64", "sse2", "cpu", "Arithmetic.*:ScatteredAccess.*"),
        ("as-for-avx512", "avx2", "cpu", "Addressing.*:Guards.*"),
    ],
)
def test_conformance_tests_pass(cpu, needs, program, tests):
    if needs not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU lacks {needs}")
    variables = {
        "CROSSWARP_TEST_CPU": cpu,
        "CROSSWARP_DEVICE": "cpu",
        "CROSSWARP_CACHE_DIR": str(BUILD_DIR / f"kernel-cache-{cpu}"),
        "LD_LIBRARY_PATH": str(BUILD_DIR / "tests/other-cpus"),
    }
    run = subprocess.run(
        [BUILD_DIR / f"tests/{program}_test", f"--gtest_filter={tests}"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "[       OK ]" in run.stdout
