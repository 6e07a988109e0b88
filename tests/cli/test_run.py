"""`crosswarp run`: choosing, compiling and launching a kernel."""

import os
import re
from pathlib import Path

import pytest

from tests.cli.command import PLACES, Command

INVERSE_SQRT = "run INVERSE_SQRT scale=4,16,64 n=3"
REVERSE = "run KERNELS --kernel reverse x=iota:4 --groups 1 --group-size 4"


@pytest.mark.parametrize(
    "line",
    [
        f"{INVERSE_SQRT} --total-threads 3 --print scale",
        f"{INVERSE_SQRT} --groups 1 --print scale --device cpu",
        "run --print scale --total-threads=3 INVERSE_SQRT n=3 scale=4,16,64",
        "run INVERSE_SQRT --print scale n=3 --total-threads 1e3 scale=4,16,64",
    ],
)
def test_options_and_values_come_in_any_order(crosswarp: Command, line: str) -> None:
    assert crosswarp.output(line) == "scale = 0.5, 0.25, 0.125\n"


@pytest.mark.parametrize("prints", ["--print y --print a", "--print y,a"])
def test_prints_in_the_order_asked(crosswarp: Command, prints: str) -> None:
    line = f"run KERNELS --kernel axpy x=-1,2 y=10,20 a=-0.5 --total-threads 2 {prints}"
    assert crosswarp.output(line) == "y = 10.5, 19\na = -0.5\n"


@pytest.mark.parametrize(
    ("launch", "expected"),
    [("--total-threads 5,6,7", "5, 6, 7, 4, 3, 2"), ("--groups 5,6", "20, 18, 2, 4, 3, 2")],
)
def test_sizes_reach_the_kernel(crosswarp: Command, launch: str, expected: str) -> None:
    line = f"run KERNELS --kernel sizes out=zeros:6 {launch} --group-size 4,3,2 --print out"
    assert crosswarp.output(line) == f"out = {expected}\n"


@pytest.mark.parametrize("size", ["--shared-bytes 16", "tile=16"])
def test_group_memory_takes_a_size(crosswarp: Command, size: str) -> None:
    assert crosswarp.output(f"{REVERSE} {size} --print x") == "x = 3, 2, 1, 0\n"


def test_timing_leaves_the_result_of_one_run(crosswarp: Command) -> None:
    output = crosswarp.output(f"{INVERSE_SQRT} --total-threads 3 --time --print scale")
    assert re.fullmatch(r"scale = 0.5, 0.25, 0.125\ntime: \d+\.\d+ ms\n", output)


def test_compile_options_reach_the_source(crosswarp: Command) -> None:
    Path("my headers").mkdir()
    Path("my headers/seven.h").write_text("#define SEVEN 7\n")
    Path("options.metal").write_text(
        """#include "seven.h"
        constant int by_name [[function_constant(0)]];
        constant bool by_index [[function_constant(3)]];
        kernel void options(device int* x) {
          x[0] = SEVEN; x[1] = FLAG; x[2] = SUM; x[3] = by_name; x[4] = by_index;
        }"""
    )
    output = crosswarp.output(
        "run options.metal -I 'my headers' -DFLAG -D 'SUM=(1 == 1, 2 + 3)' x=zeros:5 --print x"
        " --constant by_name=-4 --constant 3=true --math-mode fast --total-threads 1"
    )
    assert output == "x = 7, 1, 5, -4, 1\n"


@pytest.mark.parametrize("name", ["a b=c,d.metal", "ядро 核.metal", "{0}%s.metal", "info"])
def test_source_path_is_only_text(crosswarp: Command, name: str) -> None:
    text = PLACES["INVERSE_SQRT"].read_text()
    Path(name).write_bytes(("\ufeff// café\n" + text).replace("\n", "\r\n").encode())
    line = f"run '{name}' scale=4 n=1 --total-threads 1 --print scale"
    assert crosswarp.output(line) == "scale = 0.5\n"


def test_compile_error_starts_with_its_place(crosswarp: Command) -> None:
    Path("bad.metal").write_text("kernel void bad(device float* x) {\n  x[0] = missing;\n}\n")
    message = crosswarp.error("run bad.metal x=1 --total-threads 1", status=1)
    assert message.startswith("bad.metal:2:10: ")
    assert "missing" in message


@pytest.mark.parametrize("index", [3, 100_000, -1, -100_000])
def test_write_outside_an_array_is_a_fault(crosswarp: Command, index: int) -> None:
    line = f"run KERNELS --kernel poke x=1,2,3 index={index} --total-threads 1 --save x=x.npy"
    message = crosswarp.error(line, status=1)
    assert f"kernel 'poke' wrote x[{index}], but x has 3 elements" in message
    assert "hint: " in message
    assert os.listdir() == []


def test_wild_pointer_is_a_fault(crosswarp: Command) -> None:
    Path("wild.metal").write_text("kernel void wild(constant ulong& at) { *(device int*)at = 1; }")
    message = crosswarp.error("run wild.metal at=8 --total-threads 1", status=1)
    assert "kernel 'wild' wrote outside every array" in message
    assert "hint: " in message


def test_fault_on_many_workers_is_reported_once(crosswarp: Command) -> None:
    line = "run KERNELS --kernel axpy x=zeros:4e6 y=zeros:1e6 a=1 --total-threads 4e6"
    message = crosswarp.error(line, status=1)
    assert message.count("wrote y[1000000]") == 1
    assert "in all: 3000000" in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (INVERSE_SQRT, "give either --total-threads"),
        (f"{INVERSE_SQRT} --total-threads 3 --groups 1", "not both"),
        (f"{INVERSE_SQRT} --total-threads -3", "--total-threads -3: expected a count"),
        (f"{INVERSE_SQRT} --total-threads 2.5", "2.5 does not fit"),
        (f"{INVERSE_SQRT} --total-threads 1,000", "commas separate the axes"),
        (f"{INVERSE_SQRT} --total-threads 3x4", "'3x4' is not a number"),
        (f"{INVERSE_SQRT} --groups 1,2,3,4", "got 4 numbers"),
        (f"{INVERSE_SQRT} --groups 1 --group-size 2048", "2048"),
        (f"{INVERSE_SQRT} --groups 1 --time-limit -1", "time_limit"),
        (f"{INVERSE_SQRT} --groups 1 --device tpu", "tpu"),
        (f"{INVERSE_SQRT} --groups 1 --kernel invers_sqrt", "inverse_sqrt"),
        (f"{INVERSE_SQRT} --groups 1 --print scael", "no parameter 'scael'; it takes:"),
        (f"{INVERSE_SQRT} --groups 1 m=1", "no parameter 'm'"),
        (f"{INVERSE_SQRT} --groups 1 n=2", "'n' is given twice"),
        (f"{INVERSE_SQRT} --groups 1 17", "expected NAME=VALUE"),
        (f"{INVERSE_SQRT} --groups 1 --grid 3", "--grid"),
        (f"{INVERSE_SQRT} --groups 1 --math-mode quick", "expected safe, relaxed or fast"),
        (f"{INVERSE_SQRT} --groups 1 -I nowhere", "no such folder"),
        (f"{INVERSE_SQRT} --groups 1 --constant c=x", "'x' is not a number"),
        (f"{REVERSE} tile=16 --print tile", "'tile' is group memory"),
        ("run INVERSE_SQRT scale=1 --groups 1", "needs a NAME=VALUE for:\n  constant uint& n"),
        ("run KERNELS --groups 1", "choose one with --kernel: axpy, "),
        ("run missing.metal --groups 1", "cannot read 'missing.metal': No such file"),
        ("run . --groups 1", "Is a directory"),
        ("run --groups 1", "FILE is required"),
    ],
)
def test_wrong_call_names_its_cause(crosswarp: Command, line: str, expected: str) -> None:
    assert expected in crosswarp.error(line)


@pytest.mark.parametrize(
    ("name", "value"),
    [("CROSSWARP_CHECK", "yes"), ("CROSSWARP_TIME_LIMIT", "1s"), ("CROSSWARP_DEVICE", "tpu")],
)
def test_setting_that_cannot_be_met_is_named(crosswarp: Command, name: str, value: str) -> None:
    environment = {**os.environ, name: value}
    assert name in crosswarp.error(f"{INVERSE_SQRT} --groups 1", env=environment)
