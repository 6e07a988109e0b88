"""Every file in examples/ gives the right result."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.cli.command import BUILD_DIR, ROOT, TIMEOUT, Command

EXAMPLES = ROOT / "examples"


def output_of(program: Path) -> str:
    return subprocess.check_output([program], text=True, timeout=TIMEOUT)


@pytest.mark.parametrize(
    ("name", "launch"),
    [
        ("inverse_sqrt.metal", "--total-threads 100003"),
        ("inverse_sqrt.metal", "--groups 500 --group-size 256"),
        ("inverse_sqrt_grid_stride.metal", "--groups 7 --group-size 96"),
        ("inverse_sqrt_grid_stride.metal", "--total-threads 1"),
        ("inverse_sqrt_grid_stride.cu", "--groups 7 --group-size 96"),
        ("inverse_sqrt_grid_stride.cu", "--total-threads 1"),
    ],
)
def test_inverse_sqrt(crosswarp: Command, name: str, launch: str) -> None:
    x = np.random.default_rng(0).uniform(1e-3, 1e3, 100_010).astype("f4")
    np.save("x.npy", x)
    crosswarp.output(f"run '{EXAMPLES / name}' scale=x.npy n=100003 {launch} --save scale=y.npy")
    x[:100_003] = 1 / np.sqrt(x[:100_003])
    assert_array_equal(np.load("y.npy"), x)


@pytest.mark.parametrize(("columns", "group_size"), [(1000, 256), (5, 1024), (333, 50)])
def test_softmax(crosswarp: Command, columns: int, group_size: int) -> None:
    # Without subtracting the maximum, exp would overflow.
    x = np.random.default_rng(0).normal(100, 3, (9, columns)).astype("f4")
    np.save("x.npy", x)
    crosswarp.output(
        f"run '{EXAMPLES}/softmax.metal' x=x.npy y=zeros:{x.size} columns={columns}"
        f" --groups 9 --group-size {group_size} --save y=y.npy"
    )
    powers = np.exp(x.astype(float))
    assert_allclose(np.load("y.npy").reshape(x.shape), powers / powers.sum(1, keepdims=True), 1e-5)


def test_parent_and_children_print_15_lines(crosswarp: Command) -> None:
    printed = crosswarp.output(
        f"run '{EXAMPLES}/parent_and_children.cu' --kernel parent --groups 1 --group-size 32"
    )
    expected = [f"thread {i} of the child of thread {j}" for i in range(3) for j in range(5)]
    assert sorted(printed.splitlines()) == expected


def test_child_sized_by_occupancy(crosswarp: Command) -> None:
    file = f"'{EXAMPLES}/child_sized_by_occupancy.cu'"
    x = np.random.default_rng(0).uniform(1e-3, 1e3, 1_000_003).astype("f4")
    np.save("x.npy", x)
    chosen = crosswarp.output(
        f"run {file} --kernel parent scale=x.npy n={x.size} chosen=0,0 --groups 1 --group-size 1"
        " --save scale=y.npy --print chosen"
    )
    assert_array_equal(np.load("y.npy"), 1 / np.sqrt(x))
    (child,) = json.loads(crosswarp.output(f"info {file} --kernel inverse_sqrt --json"))
    blocks = child["occupancy"]["resident_groups"]
    assert chosen == f"chosen = {blocks}, {child['best_group_size']}\n"


@pytest.mark.parametrize("kind", ["random", "few values", "falling"])
def test_quicksort(crosswarp: Command, kind: str) -> None:
    x = np.random.default_rng(0).integers(-(2**31), 2**31, 50_000, "i4")
    x = {"random": x, "few values": x % 3, "falling": np.sort(x)[::-1]}[kind]
    np.save("x.npy", x)
    crosswarp.output(
        f"run '{EXAMPLES}/quicksort.cu' data=x.npy begin=0 end={x.size} --groups 1 --group-size 1"
        " --save data=y.npy"
    )
    assert_array_equal(np.load("y.npy"), np.sort(x))


def test_exp_body() -> None:
    printed = output_of(BUILD_DIR / "examples" / "example_exp_body")
    numbers = re.findall(r"[\d.]+", printed.removesuffix("dtype=float32)\n"))
    assert_allclose(np.array(numbers, float), np.exp(np.arange(-1, 5)), 1e-5)


def test_hello() -> None:
    assert output_of(BUILD_DIR / "examples" / "example_hello").split() == ["1", "4", "9", "16"]


def test_demo_checks_its_result_and_prints_both_times() -> None:
    printed = output_of(BUILD_DIR / "bin" / "crosswarp-demo")
    assert re.search(
        r"Metal kernel +[\d.]+ ms.*plain C\+\+ loop +[\d.]+ ms.*agree", printed, re.DOTALL
    )
