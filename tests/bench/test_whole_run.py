"""The benchmark as a program: its kernels give the references' results. No time is asserted."""

import json
import subprocess
import sys

import pytest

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
        row["name"] for row in json.loads(file.read_text())["rows"] if "ours" in row["seconds"]
    ]
    assert timed == [row.name for row in select_rows(all_rows(), rows)]


def test_calls_from_python_are_right_and_reported():
    run = bench("python", "--rounds", "1", "--only", "ours")
    assert run.returncode == 0, run.stderr
    assert "Python body call over np.add" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "numpy"], "--only takes ours, pocl, hand, mlx, not 'numpy'"),
        (["--rounds", "0"], "--rounds must be 1 or more"),
        (["--json", "no/such/folder.json"], "--json needs a file"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_runs(arguments, message):
    run = bench(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_mlx_is_timed_with_and_without_the_patch(tmp_path):
    file = tmp_path / "results.json"
    run = bench("ssm", "--rounds", "1", "--only", "ours,mlx", "--json", file)
    assert run.returncode == 0, run.stderr
    (row,) = json.loads(file.read_text())["rows"]
    assert set(row["seconds"]) == {"ours_mlx", "mlx"}
