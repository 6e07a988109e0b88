"""The benchmark as a program: its kernels give the references' results. No time is asserted."""

import json
import subprocess
import sys
from statistics import geometric_mean

import pytest

from bench.harness import catalogue, machine_code
from bench.harness.rows import select_rows
from bench.workloads import all_rows
from tests.cli.command import BUILD_DIR, ROOT


def bench(*arguments):
    command = [sys.executable, "-m", "bench", "--build", BUILD_DIR, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)


def test_every_kernel_is_right_and_reported(tmp_path):
    rows, file = "kernels,overheads", tmp_path / "results.json"
    run = bench(rows, "--rounds", "1", "--pocl", tmp_path / "absent", "--json", file)
    assert run.returncode == 0, run.stderr
    assert "PoCL is missing" in run.stdout
    timed = [
        row["name"]
        for row in json.loads(file.read_text())["rows"]
        if {"ours", "ours_cuda"} <= set(row["seconds"])
    ]
    assert timed == [row.name for row in select_rows(all_rows(), rows)]


def test_the_library_style_kernels_and_their_peers_are_right(tmp_path):
    file = tmp_path / "results.json"
    run = bench("styled", "--rounds", "1", "--only", "ours,hand", "--json", file)
    assert run.returncode == 0, run.stderr
    assert [set(row["seconds"]) for row in json.loads(file.read_text())["rows"]] == [
        {"ours", "hand"}
    ] * 13


def test_the_docs_are_not_updated_from_another_file():
    run = bench("--update-docs", ROOT / "pyproject.toml")
    assert run.returncode == 1
    assert "is not a file that --json wrote" in run.stderr


def test_the_checkers_costs_are_reported(tmp_path):
    file, rows = tmp_path / "results.json", "safety_softmax,shadow_softmax,simulated_nbody"
    run = bench(rows, "--rounds", "1", "--only", "ours,oclgrind", "--json", file)
    assert run.returncode == 0, run.stderr
    times, memory, simulated = json.loads(file.read_text())["rows"]
    assert set(times["seconds"]) == {"ours_unguarded", "ours", "ours_checked"}
    assert 0 < memory["ratios"]["Over the arrays"] <= 5
    assert {*simulated["seconds"], *simulated["missing"]} == {"ours_checked", "oclgrind"}


def test_nested_launches_are_right_and_reported():
    run = bench("nested,pending", "--rounds", "1", "--only", "ours")
    assert run.returncode == 0, run.stderr
    assert "Pending launches over their allowance" in run.stdout


def test_calls_from_python_are_right_and_reported():
    run = bench("python", "--rounds", "1", "--only", "ours")
    assert run.returncode == 0, run.stderr
    assert "Python body call over np.add" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "jax"], "--only takes ours, pocl, hand, mlx, "),
        (["--rounds", "0"], "--rounds must be 1 or more"),
        (["--json", "no/such/folder.json"], "--json needs a file"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_runs(arguments, message):
    run = bench(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_an_array_operation_is_timed_beside_its_peers(tmp_path):
    file = tmp_path / "results.json"
    options = ["--only", "ours,numpy,torch", "--torch", tmp_path / "absent", "--json", file]
    run = bench("row_totals", "--rounds", "1", *options)
    assert run.returncode == 0, run.stderr
    (row,) = json.loads(file.read_text())["rows"]
    ours, numpy = (row["seconds"][name]["minimum"] for name in ("ours_arrays", "numpy"))
    assert row["ratios"] == {"Speed over the best peer": numpy / ours}
    assert list(row["missing"]) == ["torch"]


def test_mlx_is_timed_with_and_without_the_patch(tmp_path):
    file = tmp_path / "results.json"
    run = bench("ssm_batch", "--rounds", "1", "--only", "ours,mlx,hand", "--json", file)
    assert run.returncode == 0, run.stderr
    (row,) = json.loads(file.read_text())["rows"]
    assert set(row["seconds"]) == {"ours_mlx", "mlx", "hand_mlx"}


def test_an_image_is_timed_beside_libvips_with_its_peak_memory():
    run = bench("jpeg_box", "--rounds", "1", "--only", "ours,libvips")
    assert run.returncode == 0, run.stderr
    assert run.stdout.count(" MiB |") == 2
    assert "JPEG blur, speed over libvips" in run.stdout


@pytest.mark.skipif(bool(machine_code.why_missing()), reason="the CUDA toolkit is not installed")
def test_machine_code_is_no_worse_than_nvccs(tmp_path):
    file = tmp_path / "results.json"
    run = bench("machine_code", "--only", "ours", "--json", file)
    assert run.returncode == 0, run.stderr
    rows = json.loads(file.read_text())["machine_code"]
    assert len(rows) == len(catalogue.WITH_CUDA_TWINS)
    ratios = [row["cuda"]["instructions"] / row["nvcc"]["instructions"] for row in rows]
    assert geometric_mean(ratios) <= machine_code.MAX_INSTRUCTION_RATIO
    assert not [row for row in rows if row["cuda"]["spilled_bytes"] > row["nvcc"]["spilled_bytes"]]
