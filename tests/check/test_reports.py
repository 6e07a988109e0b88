"""How findings reach users: as data, as JSON, through the environment, and not at all."""

import json
import os
import pickle
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import crosswarp as cw
import numpy as np
import pytest

from tests.cli.command import BUILD_DIR

TWO_BUGS = """__global__ void k(int* y, int n) {
  y[0] += threadIdx.x;
  y[1 + threadIdx.x] = y[n];
}"""
ENDLESS = """__global__ void k(unsigned* y) {
  printf("running\\n");
  for (unsigned i = 1; i != 0; i += 2) *y += i;
}"""
LAUNCH = {"groups": 1, "group_size": 4, "device": "cpu"}


def fault_of(call):
    with pytest.raises(cw.KernelFault) as raised:
        call()
    return raised.value


def test_one_run_gives_every_finding_as_data_that_survives_pickling():
    kernel = cw.compile(TWO_BUGS, language="cuda")["k"]
    fault = fault_of(lambda: kernel(np.zeros(5, "i4"), 9, **LAUNCH, check=True))
    race, read = pickle.loads(pickle.dumps(fault)).findings
    assert (race.kind, race.severity, race.kernel, race.array) == ("race", "error", "k", "y")
    assert (read.kind, read.count) == ("out_of_range_read", 4)
    assert "read y[9], but y has 5 elements" in str(fault)
    assert [each["kind"] for each in json.loads(fault.to_json())] == ["race", "out_of_range_read"]


def test_findings_are_suppressed_by_line(tmp_path, monkeypatch):
    (tmp_path / "bugs.cu").write_text(TWO_BUGS)
    kernel = cw.load(tmp_path / "bugs.cu")["k"]

    def run(*lines):
        kernel(np.zeros(5, "i4"), 9, **LAUNCH, check=True, suppress=lines)

    assert [each.kind for each in fault_of(lambda: run("bugs.cu:2")).findings] == [
        "out_of_range_read"
    ]
    assert len(fault_of(lambda: run("gs.cu:2", "bugs.cu:33")).findings) == 2
    monkeypatch.setenv("CROSSWARP_SUPPRESS", "other.cu:1, bugs.cu:3")
    run("bugs.cu:2")


def test_arguments_that_overlap_are_one_array():
    kernel = cw.compile(
        "__global__ void k(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }",
        language="cuda",
    )["k"]
    a = np.zeros(5, "i4")
    kernel(a, a, **LAUNCH, check=True)
    assert fault_of(lambda: kernel(a[1:], a, **LAUNCH, check=True)).findings[0].kind == "race"


def test_a_large_launch_finds_its_one_race():
    kernel = cw.compile(
        """__global__ void k(int* y, int stray) {
             int i = blockIdx.x * blockDim.x + threadIdx.x;
             y[i == stray ? 0 : i] = i; }""",
        language="cuda",
    )["k"]
    y = np.zeros(1 << 20, "i4")
    kernel(y, -1, total_threads=y.size, device="cpu", check=True)
    fault = fault_of(lambda: kernel(y, 900_000, total_threads=y.size, device="cpu", check=True))
    assert "between groups" in str(fault)
    assert "thread (900000, 0, 0)" in str(fault)


@pytest.mark.parametrize("dtype", ["unsigned char", "int"])
@pytest.mark.parametrize(("stride", "width"), [(1, 1), (3, 3), (4, 2), (5, 1), (16, 16), (17, 3)])
def test_one_stray_thread_is_named_among_rows_of_any_stride(stride, width, dtype):
    """Thread i owns `width` elements from i * stride + 5 on. The last one may take another's."""
    kernel = cw.compile(
        """template <class T> __global__ void k(T* y, int stride, int width, int taken) {
             const int i = blockIdx.x * blockDim.x + threadIdx.x;
             for (int k = 0; k < width; ++k) y[i * stride + 5 + k] += 1;
             if (i == 149) y[taken] = 7; }""",
        language="cuda",
    )[f"k<{dtype}>"]
    y = np.zeros(150 * stride + 5, "i4" if dtype == "int" else "u1")
    for taken in np.random.default_rng(stride).integers(y.size, size=40).tolist():
        owner, column = divmod(taken - 5, stride)
        run = partial(
            kernel, y, stride, width, taken, groups=3, group_size=50, device="cpu", check=True
        )
        if 0 <= owner < 149 and column < width:
            assert f"while thread ({owner}, 0, 0) updated it" in str(fault_of(run))
        else:
            run()


def test_a_barrier_of_several_warps_orders_them():
    kernel = cw.compile(
        """#include <cooperative_groups.h>
           namespace cg = cooperative_groups;
           __global__ void k(int* y, int waits) {
             __shared__ int s[128];
             auto tile = cg::tiled_partition<64>(cg::this_thread_block());
             s[threadIdx.x] = threadIdx.x;
             if (waits) tile.sync();
             y[threadIdx.x] = s[threadIdx.x ^ 37]; }""",
        language="cuda",
    )["k"]
    y, launch = np.zeros(128, "i4"), {**LAUNCH, "group_size": 128, "check": True}
    kernel(y, 1, **launch)
    assert y.tolist() == [i ^ 37 for i in range(128)]
    assert "race between warps" in str(fault_of(lambda: kernel(y, 0, **launch)))


def test_outputs_that_a_body_never_writes_are_named():
    kernel = cw.metal_kernel("fill", ["a"], ["out"], "out[thread_position_in_grid.x] = a[0];")

    def run(grid, **more):
        return kernel(
            inputs=[np.ones(8, "f4")],
            output_shapes=[(1024,)],
            output_dtypes=["float32"],
            grid=grid,
            threadgroup=256,
            device="cpu",
            check=True,
            **more,
        )

    (finding,) = fault_of(lambda: run(4)).findings
    assert (finding.kind, finding.array, finding.count) == ("unwritten_output", "out", 1020)
    assert "out[4]" in finding.message
    assert "`grid` counts threads" in finding.message
    assert run(1024)[0].sum() == 1024
    assert run(4, init_value=0)[0].sum() == 4


def test_the_environment_checks_an_unchanged_program_and_keeps_a_report(crosswarp):
    Path("bugs.cu").write_text(TWO_BUGS)
    line = "run bugs.cu --groups 1 --group-size 4 y=zeros:5 n=9 --device cpu"
    checked = {**os.environ, "CROSSWARP_CHECK": "1", "CROSSWARP_CHECK_REPORT": "report.jsonl"}
    command = [BUILD_DIR / "bin/crosswarp", *line.split()]
    assert subprocess.run(command, check=False).returncode == 0
    assert subprocess.run(command, env=checked, check=False).returncode == 1
    shown = subprocess.run([*command, "--json"], env=checked, capture_output=True, check=False)
    reports = [json.loads(each) for each in Path("report.jsonl").read_text().splitlines()]
    assert reports == [json.loads(shown.stdout)] * 2
    assert [each["location"][:9] for each in reports[0]] == ["bugs.cu:2", "bugs.cu:3"]


SCRIPT = """
import numpy as np, crosswarp as cw
try:
    cw.load("endless.cu")["k"](np.zeros(1, "u4"), groups=1, group_size=1, device="cpu")
except KeyboardInterrupt as interrupt:
    print(*interrupt.__notes__)
"""


@pytest.mark.parametrize("is_python", [True, False])
def test_ctrl_c_stops_an_endless_thread_and_names_its_line(crosswarp, is_python):
    Path("endless.cu").write_text(ENDLESS)
    line = "run endless.cu --groups 1 --group-size 1 y=zeros:1 --device cpu"
    command = (
        [sys.executable, "-uc", SCRIPT]
        if is_python
        else [BUILD_DIR / "bin/crosswarp", *line.split()]
    )
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "CROSSWARP_TIME_LIMIT": "60"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert "endless.cu:3:" in process.stdout.read()
    assert process.returncode == (0 if is_python else -signal.SIGINT)
