"""Modules, and the arguments of their kernels."""

import ctypes
import struct

import crosswarp as cw
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.python.kernels import FILE, kernel

FIELDS = [("kind", "u1"), ("mass", "f4"), ("charge", "i2")]
PARTICLE = np.dtype(FIELDS, align=True)


class Particle(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_uint8), ("mass", ctypes.c_float), ("charge", ctypes.c_int16))


def test_arguments_go_by_position_or_name():
    x = np.ones(64, np.float32)
    scale = kernel("scale")
    scale(x, 2, total_threads=64, device="cpu", check=False)
    scale(x, factor=np.float64(3), groups=(2,), group_size=[32, 1, 1])
    scale(factor=np.int8(5), x=x, total_threads=np.int64(64), groups=None, device=None)
    assert_array_equal(x, 30)


def test_group_memory_is_sized_in_any_of_three_ways():
    x = np.arange(64, dtype=np.float32)
    kernel("reverse")(x, groups=2, group_size=32, shared_bytes=128)
    kernel("reverse")(128, x, groups=2, group_size=32)
    kernel("reverse")(x, tile=128, groups=2, group_size=32)
    assert_array_equal(x, np.arange(64).reshape(2, 32)[:, ::-1].ravel())


@pytest.mark.parametrize(
    ("metal", "dtype", "value"),
    [
        ("ulong", "u8", 2**64 - 1),
        ("long", "i8", -(2**63)),
        ("float", "f4", 2**100),
        ("half", "f2", 0.1),
        ("bool", "?", np.True_),
        ("int2", "i4", (1, np.int64(-2))),
    ],
)
def test_numbers_take_the_parameters_type(metal, dtype, value):
    expected = np.array(value, dtype, ndmin=1)
    out = np.zeros_like(expected)
    kernel(f"fill<{metal}>")(value, out, total_threads=1)
    assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("metal", "dtype", "value"),
    [
        ("ulong", "u8", 2**64),
        ("ulong", "u8", -1),
        ("long", "i8", -(2**63) - 1),
        ("long", "i8", 1.5),
        pytest.param("float", "f4", 10**5000, id="huge"),
        *(("float", "f4", bad) for bad in (1e39, 1j, "1", None, [1, 2], b"1", {})),
        *(("int2", "i4", bad) for bad in (1, [1], [1, 2, 3], [1, 2**31], [1, "2"], [[1], 2])),
    ],
)
def test_a_value_that_does_not_fit_is_refused(metal, dtype, value):
    with pytest.raises(cw.LaunchError, match="parameter 'value'"):
        kernel(f"fill<{metal}>")(value, np.zeros(2, dtype), total_threads=1)


def test_a_matrix_is_a_list_of_columns():
    matrix, out = np.arange(9).reshape(3, 3), np.zeros(3, np.float32)
    kernel("transform")(matrix.T.tolist(), (1, 2, 3), out, total_threads=1)
    assert_array_equal(out, matrix @ [1, 2, 3])


@pytest.mark.parametrize(
    "base",
    [
        np.array((2, 1.5, -1), PARTICLE),
        np.array([(2, 1.5, -1)], PARTICLE)[0],
        np.array((2, 1.5, -1), PARTICLE.newbyteorder()),
        struct.pack("Bfhxx", 2, 1.5, -1),
        bytearray(struct.pack("Bfhxx", 2, 1.5, -1)),
        Particle(2, 1.5, -1),
    ],
    ids=["0-d", "scalar", "swapped", "bytes", "bytearray", "ctypes"],
)
def test_structs(base):
    particles = np.array([(i, i, -i) for i in range(6)], PARTICLE)
    expected = particles.copy()
    expected["mass"][::-2] += 2
    kernel("weigh")(base, particles[::-2], total_threads=3)
    assert_array_equal(particles, expected)


def test_a_struct_of_the_wrong_size_is_refused():
    with pytest.raises(cw.LaunchError, match=r"'all'.*12 bytes, but got ones of 7\n.*align=True"):
        kernel("weigh")(bytes(12), np.zeros(12, FIELDS), total_threads=1)


X = np.ones(4, np.float32)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X.astype("f8"), 2), {}, "parameter 'x'.*float64"),
        ((np.zeros(4, PARTICLE), 2), {}, "parameter 'x'"),
        (([1.0], 2), {}, "parameter 'x'.*writes"),
        ((bytes(4), 2), {}, "parameter 'x'.*writes"),
        ((object(), 2), {}, "parameter 'x'"),
        ((X,), {}, "'factor' is missing"),
        ((X, 2, 3), {}, "takes 2 arguments"),
        ((X, 2), {"factor": 2}, "'factor' was given twice"),
        ((X, 2), {"grid": 2}, "no parameter 'grid'"),
        ((X,), {"": 2}, "no parameter ''"),
        ((X,), {"\ud800": 2}, "no parameter"),
        ((X, 2), {"total_threads": None}, "total_threads"),
        *(((X, 2), {"total_threads": n}, "total_threads") for n in (-1, 1.0, 2**70, (), [1] * 4)),
        ((X, 2), {"group_size": 4096}, "group_size"),
        ((X, 2), {"shared_bytes": "1"}, "shared_bytes"),
        ((X, 2), {"device": "tpu"}, "no device 'tpu'"),
        ((X, 2), {"device": 0}, "device expects a string"),
        ((X, 2), {"check": True, "suppress": ["12"]}, "kernel.metal:12"),
    ],
)
def test_a_wrong_launch_names_its_fault_and_changes_nothing(arguments, options, message):
    with pytest.raises(cw.LaunchError, match=message):
        kernel("scale")(*arguments, **{"total_threads": 1} | options)
    assert_array_equal(X, 1)


def test_info_launch_config_and_devices():
    assert "scale" in cw.load(FILE)
    info = kernel("scale").info()
    assert [(p.name, p.kind, p.dtype, p.written) for p in info.parameters] == [
        ("x", "array", "float32", True),
        ("factor", "value", "float32", False),
    ]
    config = kernel("scale").launch_config(1000)
    assert config.groups == (-(-1000 // config.group_size[0]), 1, 1)
    cpu = cw.devices()[-1]
    assert (cpu.name, cpu.warp_size, cpu.max_group_size) == ("cpu", 32, info.max_group_size)


def test_defines_constants_and_includes(tmp_path):
    (tmp_path / "ten.h").write_text("#define TEN 10\n")
    source = """#include <ten.h>
        constant int a [[function_constant(0)]];
        constant bool b [[function_constant(1)]];
        kernel void sum(device TYPE* out) { *out = TEN + HALF + ON + a + b; }"""
    module = cw.compile(
        source,
        defines={"TYPE": "float", "HALF": 0.5, "ON": True},
        include_dirs=[tmp_path],
        constants={"a": np.int32(100), 1: True},
    )
    out = np.zeros(1, np.float32)
    module["sum"](out, total_threads=1)
    assert (module.kernel_names, out[0]) == (["sum"], 112.5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cw.load("absent.metal"), "cannot read 'absent.metal'"),
        (lambda: cw.load(FILE.parent), "cannot read"),
        (lambda: cw.load(0), "file expects a path"),
        (lambda: cw.load("a\0b"), "file expects a path"),
        (lambda: cw.load(FILE)["absent"], "no kernel 'absent'"),
        (lambda: cw.load(FILE)[0], "name expects a string"),
        (lambda: cw.compile(None), "source"),
        (lambda: cw.compile("\ud800"), "source"),
        (lambda: cw.compile("", language="opencl"), "language"),
        (lambda: cw.compile("", math_mode="quick"), "math_mode"),
        (lambda: cw.compile("", defines={"A": []}), "defines"),
        (lambda: cw.compile("", include_dirs="folder"), "include_dirs"),
        (lambda: cw.compile("", constants={"a": 2**64}), "constant 'a'"),
        (lambda: kernel("scale").launch_config(None), "total_threads"),
        (lambda: kernel("scale").info("tpu"), "tpu"),
    ],
)
def test_a_wrong_request_names_its_fault(make, message):
    with pytest.raises(cw.LaunchError, match=message) as caught:
        make()
    assert isinstance(caught.value, cw.Error)
    assert isinstance(caught.value, ValueError)


def test_a_compile_error_gives_its_line_in_any_encoding():
    with pytest.raises(cw.CompileError, match=r"^<source>:2:"):
        cw.compile(b"\nkernel void k() { absent; } // \xff")["k"]


def test_occupancy_counts_a_group_for_each_worker():
    scale, workers = kernel("scale"), cw.devices()[-1].compute_units
    full = cw.Occupancy(groups_per_unit=1, resident_groups=workers, fraction=1)
    assert (scale.info("cpu").occupancy, scale.info("cpu").registers) == (full, 0)
    assert scale.occupancy(64, device="cpu").fraction == 0.25
    assert scale.occupancy(64, shared_bytes=1 << 30, device="cpu").resident_groups == 0
    for size in (0, 2000, None, 1.5):
        with pytest.raises(cw.LaunchError, match="group_size"):
            scale.occupancy(size)
