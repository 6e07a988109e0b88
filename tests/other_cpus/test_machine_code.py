"""The benchmark's kernels compile to vector code for CPUs that may not be at hand."""

import os
import re
import subprocess

import pytest

from bench.harness import catalogue
from tests.cli.command import BUILD_DIR, PROGRAM, TIMEOUT

WHOLE_VECTORS = {"x86-64-v4": r"%zmm\d", "aarch64": r"\bv\d+\.(4s|8h|16b)"}
ALLOWED_CALLS = {"memcpy", "memset"}


@pytest.mark.parametrize("cpu", WHOLE_VECTORS)
@pytest.mark.parametrize("kernel", catalogue.ALL, ids=lambda kernel: kernel.name)
def test_a_kernel_uses_whole_vectors_and_calls_no_helper(kernel, cpu):
    variables = {"CROSSWARP_TEST_CPU": cpu, "LD_LIBRARY_PATH": str(BUILD_DIR / "tests/other-cpus")}
    run = subprocess.run(
        [PROGRAM, "compile", kernel.file, *kernel.options(), "--emit", "asm"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert len(re.findall(WHOLE_VECTORS[cpu], run.stdout)) >= 8
    called = set(re.findall(r"^\s+(?:callq|jmp|bl|b)\s+([\w.]+)", run.stdout, re.MULTILINE))
    defined = set(re.findall(r"^([\w.]+):", run.stdout, re.MULTILINE))
    assert called - defined <= ALLOWED_CALLS
