"""The benchmark's kernels compile to vector code for CPUs that may not be at hand."""

import os
import re
import subprocess
import sys

import pytest

from bench.harness import catalogue
from tests.cli.command import BUILD_DIR, PROGRAM, TIMEOUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="that compiler is built on Linux")

WHOLE_VECTORS = {"x86-64-v4": r"%zmm\d", "aarch64": r"\bv\d+\.(4s|8h|16b)"}
SCALAR_KERNELS = {"sparse_matvec"}  # Each thread walks through its own row.
ALLOWED_CALLS = {"memcpy", "memset"}


def compiled(kernel, cpu, *options):
    variables = {"CROSSWARP_TEST_CPU": cpu, "LD_LIBRARY_PATH": str(BUILD_DIR / "tests/other-cpus")}
    run = subprocess.run(
        [PROGRAM, "compile", kernel.file, *kernel.options(), *options],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


@pytest.mark.parametrize("cpu", WHOLE_VECTORS)
@pytest.mark.parametrize("kernel", catalogue.ALL, ids=lambda kernel: kernel.name)
def test_a_kernel_uses_whole_vectors_and_calls_no_helper(kernel, cpu):
    assembly = compiled(kernel, cpu, "--emit", "asm")
    body = assembly[assembly.index("crosswarp_entry:") :]
    assert (len(re.findall(WHOLE_VECTORS[cpu], body)) >= 8) == (kernel.name not in SCALAR_KERNELS)
    called = set(re.findall(r"^\s+(?:callq|jmp|bl|b)\s+([\w.]+)", assembly, re.MULTILINE))
    defined = set(re.findall(r"^([\w.]+):", assembly, re.MULTILINE))
    assert called - defined <= ALLOWED_CALLS


def test_code_for_a_mac_leaves_apples_register_alone_and_links(tmp_path, monkeypatch):
    reserved = re.compile(r"\b[wx]18\b")
    kernel = next(
        k for k in catalogue.ALL if reserved.search(compiled(k, "aarch64", "--emit", "asm"))
    )
    assembly = compiled(kernel, "apple-m1", "--emit", "asm")
    assert not reserved.search(assembly)
    assert re.search(r"(mov|add)\s+x29, sp", assembly)
    # The cache would take this code for the host's.
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path / "cache"))
    compiled(kernel, "apple-m1", "--target", "cpu", "-o", tmp_path / "kernel.bundle")
    assert (tmp_path / "kernel.bundle").stat().st_size > 0
