""".npy files in and out, with NumPy as the reference."""

import itertools
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.cli.command import Command, keep

METAL_TYPES = {
    "b1": "bool", "u1": "uchar", "u2": "ushort", "u4": "uint", "u8": "ulong", "i1": "char",
    "i2": "short", "i4": "int", "i8": "long", "f2": "half", "f4": "float", "c8": "float2",
}  # fmt: skip
LINE = np.dtype([("enabled", "u1"), ("slope", "f4"), ("offset", "i4")], align=True)
EVALUATE = "run KERNELS --kernel evaluate y=zeros:3 line=line.npy --total-threads 3 --print y"


def through(crosswarp: Command, metal_type: str, array: Any) -> tuple[Any, str]:
    """The array as the command saves it again, and the command's note."""
    np.save("in.npy", array)
    note = crosswarp.run(f"{keep(metal_type)} x=in.npy --save x=out.npy").stderr
    return np.load("out.npy"), note


def npy_bytes(header: str, data: bytes = b"") -> bytes:
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def described(descr: str = "'<f4'", shape: str = "(2,)", data: bytes = bytes(8)) -> bytes:
    return npy_bytes(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", data)


@pytest.mark.parametrize(("code", "metal_type"), METAL_TYPES.items())
def test_any_order_and_byte_order_loads(crosswarp: Command, code: str, metal_type: str) -> None:
    numbers = np.arange(24).reshape(2, 3, 1, 4) * 37 % 101 * (1 + 2j if code == "c8" else 1)
    expected = numbers % 2 == 0 if code == "b1" else numbers.astype(code)
    for byte_order, order in itertools.product("<>", "CF"):
        given = expected.astype(byte_order + code, order=order)  # type: ignore[call-overload]
        saved, note = through(crosswarp, metal_type, given)
        assert_array_equal(saved, expected, strict=True)
        assert note == ""


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 20 + (2,)])
def test_shape_is_kept(crosswarp: Command, shape: tuple[int, ...]) -> None:
    given = np.full(shape, 2.5, "f4")
    assert_array_equal(through(crosswarp, "float", given)[0], given, strict=True)
    assert (Path("out.npy").stat().st_size - given.nbytes) % 64 == 0


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_loads(crosswarp: Command, version: tuple[int, int]) -> None:
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, np.array([1, 2], "f4"), version)
    assert crosswarp.output(f"{keep('float')} x=x.npy --print x") == "x = 1, 2\n"


def test_header_from_another_writer_loads(crosswarp: Command) -> None:
    header = '{"shape":(2L,),"fortran_order":True,"descr":"i4"}'
    Path("x.npy").write_bytes(npy_bytes(header, struct.pack("=2i", 7, -8)))
    assert crosswarp.output(f"{keep('int')} x=x.npy --print x") == "x = 7, -8\n"


def test_path_is_only_text(crosswarp: Command) -> None:
    np.save("zeros:1,2 a=é{}.npy", np.array([5], "f4"))
    crosswarp.output(f"{keep('float')} 'x=zeros:1,2 a=é{{}}.npy' --save 'x=b=核, %n.npy'")
    assert np.load("b=核, %n.npy").tolist() == [5]


def test_pipe_loads(crosswarp: Command) -> None:
    np.save("x.npy", np.array([5, 6], "f4"))
    with subprocess.Popen(["cat", "x.npy"], stdout=subprocess.PIPE) as cat:
        printed = crosswarp.output(f"{keep('float')} x=/dev/stdin --print x", stdin=cat.stdout)
    assert printed == "x = 5, 6\n"


@pytest.mark.parametrize(
    ("given", "code", "expected"),
    [
        (np.array([1.5, -np.inf, np.nan]), "f4", "from float64 to float32, exactly"),
        (np.array([0.1, 0.5, 1e-60]), "f4", "rounded 2 of 3 values, 1 of them to 0"),
        (np.array([1 + 2**-11 + 2**-40]), "f2", "rounded 1 of 1 value"),
        (np.array([2**60, 2**60 + 1]), "f4", "rounded 1 of 2 values"),
        (np.arange(50000), "u4", "from int64 to uint32, exactly"),
        (np.array([3.0, -4.0]), "i1", "exactly"),
        (np.array([True, False]), "i4", "exactly"),
        (np.array([0.1 + 2j], ">c16"), "c8", "rounded 1 of 2 values"),
    ],
)
def test_other_dtype_is_converted_with_a_note(
    crosswarp: Command, given: Any, code: str, expected: str
) -> None:
    saved, note = through(crosswarp, METAL_TYPES[code], given)
    assert_array_equal(saved, given.astype(code), strict=True)
    assert expected in note


@pytest.mark.parametrize(
    ("given", "metal_type", "expected"),
    [
        (np.array([1, 2**31]), "int", "2147483648 (at flat index 1) does not fit int32"),
        (np.arange(70000), "ushort", "65536 (at flat index 65536) does not fit uint16"),
        (np.array([-1]), "ulong", "-1 does not fit uint64"),
        (np.array([2**63], "u8"), "long", "does not fit int64"),
        (np.array([2.0**63]), "long", "does not fit int64"),
        (np.array([0.5]), "int", "0.5 does not fit int32"),
        (np.array([1e300]), "float", "1e+300 does not fit float32"),
        (np.array([1j]), "float", "complex numbers"),
        (np.array(["one"]), "float", "the dtype '<U3'"),
        (np.array([None]), "float", "the dtype '|O'"),
        (np.zeros(1, LINE), "float", "holds records"),
    ],
)
def test_conversion_that_loses_a_value_is_refused(
    crosswarp: Command, given: Any, metal_type: str, expected: str
) -> None:
    np.save("x.npy", given)
    assert expected in crosswarp.error(f"{keep(metal_type)} x=x.npy")


def test_bfloat16_loads_from_raw_bytes_and_saves_as_float32(crosswarp: Command) -> None:
    saved, _ = through(crosswarp, "bfloat", np.array([0x3FC0, 0xC2F7], "u2").view("V2"))
    assert_array_equal(saved, np.array([1.5, -123.5], "f4"), strict=True)


@pytest.mark.parametrize("columns", [3, 4])
def test_float3_file_may_hold_the_padding(crosswarp: Command, columns: int) -> None:
    points = np.arange(2 * columns, dtype="f4").reshape(2, columns)
    np.save("p.npy", points)
    crosswarp.output(
        "run KERNELS --kernel shift points=p.npy by=1,2,3 --total-threads 2 --save points=p.npy"
    )
    assert np.load("p.npy").shape == points.shape
    assert_array_equal(np.load("p.npy")[:, :3], points[:, :3] + [1, 2, 3])


def test_struct_takes_a_record(crosswarp: Command) -> None:
    np.save("line.npy", np.array((1, 0.5, -3), LINE))
    assert crosswarp.output(EVALUATE) == "y = -3, -2.5, -2\n"


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("name", ["plain", "é'\"", "核"])
def test_records_are_saved_as_they_came(crosswarp: Command, name: str) -> None:
    dtype = np.dtype([(name, "u2", (2,)), ("inner", [("a", "f4"), ("b", "i4")])])
    given = np.arange(18, dtype="i4").view(dtype).reshape(2, 3).T
    assert_array_equal(through(crosswarp, "Line", given)[0], given, strict=True)


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [(np.dtype("u1,f4,i4"), "have 9 bytes, but the struct has 12"), (LINE.newbyteorder(), "order")],
)
def test_record_of_another_layout_is_refused(crosswarp: Command, dtype: Any, expected: str) -> None:
    np.save("line.npy", np.zeros((), dtype))
    assert expected in crosswarp.error(EVALUATE)


def test_void_pointer_takes_any_dtype_as_it_is(crosswarp: Command) -> None:
    np.save("data.npy", np.array([1], "f4"))
    line = "run KERNELS --kernel first_word data=data.npy word=0 --total-threads 1 --print word"
    assert crosswarp.output(line) == f"word = {0x3F800000}\n"
    np.save("data.npy", np.array([1.0]))
    assert "holds float64" in crosswarp.error(line)


DAMAGED_FILES = {
    "empty": (b"", "not a .npy file"),
    "text": (b"1,2,3\n", "not a .npy file"),
    "archive": (b"PK\x03\x04....", ".npz archive"),
    "future version": (b"\x93NUMPY\x04\x00", "version is 4.0"),
    "huge header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "claims 4294967295 bytes"),
    "cut header": (described()[:30], "cut short in its header"),
    "cut data": (described()[:-1], "promises 8 bytes of data, but it has 7"),
    "extra data": (described() * 2, "goes on after the array"),
    "terabytes": (described(shape="(1000000000000,)"), "promises 4000000000000 bytes"),
    "wrapping size": (described(shape="(4294967296, 4294967296)"), "too large"),
    "endless length": (described(shape=f"({'9' * 30},)"), "damaged"),
    "negative length": (described(shape="(-2,)"), "damaged"),
    "huge item": (described(descr=f"'V{2**63 - 1}'", shape="()"), "too large"),
    "deep record": (described(descr="[('a'," * 5000), "nests more than"),
    "code": (described(descr="__import__('os')"), "damaged"),
    "open string": (npy_bytes("{'descr\\"), "damaged"),
    "missing key": (npy_bytes("{'descr': '<f4', 'shape': ()}", bytes(4)), "damaged"),
}


@pytest.mark.parametrize(("content", "expected"), DAMAGED_FILES.values(), ids=DAMAGED_FILES)
def test_damaged_file_is_refused(crosswarp: Command, content: bytes, expected: str) -> None:
    Path("x.npy").write_bytes(content)
    message = crosswarp.error(f"{keep('float')} x=x.npy")
    assert "x=x.npy" in message
    assert expected in message


def test_missing_file_is_named(crosswarp: Command) -> None:
    assert "No such file" in crosswarp.error(f"{keep('float')} x=missing.npy")
