"""The NVIDIA rows, at tiny sizes on the stand-in driver. Their times mean nothing there."""

import ctypes
import json
import shutil
import subprocess
import sys

import pytest

from bench.workloads import nvidia
from tests.cli.command import BUILD_DIR, ROOT, with_stand_in_driver


def test_each_of_our_results_is_right_and_the_peer_is_named_as_missing(tmp_path):
    file = tmp_path / "results.json"
    options = ["--build", BUILD_DIR, "--only", "ours", "--rounds", "1", "--json", file]
    run = subprocess.run(
        [sys.executable, "-m", "bench", ",".join(row.name for row in nvidia.ROWS), *options],
        env=with_stand_in_driver(CROSSWARP_BENCH_TINY="1"),
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert "not a GPU" in run.stdout
    for row, result in zip(nvidia.ROWS, sorted_like_rows(file), strict=True):
        ours = {contender.name for contender in row.table.contenders} - {"nvcc"}
        assert set(result["seconds"]) == ours


def sorted_like_rows(file):
    results = {row["name"]: row for row in json.loads(file.read_text())["rows"]}
    return [results[row.name] for row in nvidia.ROWS]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_nvcc_builds_a_peer_that_launches_from_the_card(tmp_path):
    source = ROOT / "bench/workloads/nested/kernel.cu"
    library = ctypes.CDLL(nvidia.nvcc.build(source, "unordered", "sm_90", tmp_path))
    assert hasattr(library, "launch_kernel")
