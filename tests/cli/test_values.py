"""Numbers, lists and generated values, and how they print."""

import numpy as np
import pytest

from tests.cli.command import Command, keep


@pytest.mark.parametrize(
    ("metal_type", "value", "printed"),
    [
        ("float", "-1.5,+2,.5,1e3,2.5f,0x10", "-1.5, 2, 0.5, 1000, 2.5, 16"),
        ("float", "'[1, 2, 3]'", "1, 2, 3"),
        ("float", "-0,inf,-inf,nan", "-0, inf, -inf, nan"),
        ("float", "1e-45,3.4028235e38", "1e-45, 3.4028235e+38"),
        # Just above the tie between 1 and the next float, by less than a double can tell.
        ("float", "1.0000000596046447753906250001", "1.0000001"),
        ("float", "[]", "[]"),
        ("int", "-2147483648,010,1e3,4.0,-0", "-2147483648, 10, 1000, 4, 0"),
        ("long", "-9223372036854775808,9007199254740993", "-9223372036854775808, 9007199254740993"),
        ("ulong", "0xffffffffffffffff", "18446744073709551615"),
        ("bool", "true,0,1,false", "true, false, true, false"),
        ("bfloat", "1.5,257", "1.5, 256"),
        ("float", "zeros:3", "0, 0, 0"),
        ("float", "zeros:0", "[]"),
        ("uchar", "iota:4", "0, 1, 2, 3"),
        ("float2", "iota:2", "0, 1, 2, 3"),
    ],
)
def test_value_takes_the_parameters_type(
    crosswarp: Command, metal_type: str, value: str, printed: str
) -> None:
    assert crosswarp.output(f"{keep(metal_type)} x={value} --print x") == f"x = {printed}\n"


@pytest.mark.parametrize(
    ("metal_type", "value", "expected"),
    [
        ("uchar", "256", "256 does not fit uint8"),
        ("uchar", "iota:257", "256 (at flat index 256) does not fit uint8"),
        ("ulong", "-1", "-1 does not fit uint64"),
        ("ulong", "18446744073709551616", "out of range for uint64"),
        ("long", "9223372036854775808", "does not fit int64"),
        ("int", "1.5", "1.5 does not fit int32"),
        ("int", "nan", "nan does not fit int32"),
        ("bool", "2", "2 does not fit bool"),
        ("half", "65520", "65520 does not fit float16"),
        ("float", "1e39", "does not fit float32"),
        ("float", "1e999", "out of range"),
        ("float", "1e-60", "would become 0"),
        ("float", "1,,2", "a number is missing"),
        ("float", "", "a number is missing"),
        ("float", "'1 2'", "'1 2' is not a number"),
        ("float", "zero:3", "zeros:N"),
        ("float", "zeros:-1", "-1 is negative"),
        ("float", "zeros:9223372036854775807", "9223372036854775807"),
        ("float2", "zeros:9223372036854775807", "more than memory can hold"),
        ("float2", "1,2,3", "expected 2 numbers for each element, but got 3"),
        ("Line", "1,2,3", "give it a .npy file"),
    ],
)
def test_value_that_does_not_fit_is_refused(
    crosswarp: Command, metal_type: str, value: str, expected: str
) -> None:
    message = crosswarp.error(f"{keep(metal_type)} x={value}")
    assert message.startswith("crosswarp: x=")
    assert expected in message


def test_reference_takes_one_element(crosswarp: Command) -> None:
    message = crosswarp.error("run INVERSE_SQRT scale=1 n=1,000 --total-threads 1")
    assert "n=1,000 (constant uint&): expected 1 number, but got 2" in message


@pytest.mark.parametrize(("metal_type", "dtype"), [("float", "f4"), ("half", "f2"), ("long", "i8")])
def test_printed_values_read_back_exactly(crosswarp: Command, metal_type: str, dtype: str) -> None:
    original = np.frombuffer(np.random.default_rng(1).bytes(8000), dtype)
    original = original[~np.isnan(original)]
    np.save("in.npy", original)
    printed = crosswarp.output(f"{keep(metal_type)} x=in.npy --print x")
    assert np.array(printed.removeprefix("x = ").split(", "), dtype).tobytes() == original.tobytes()
    crosswarp.output(f"{keep(metal_type)} '{printed}' --save x=out.npy")
    assert np.load("out.npy").tobytes() == original.tobytes()


def test_long_array_prints_whole(crosswarp: Command) -> None:
    printed = crosswarp.output(f"{keep('int')} x=iota:40000 --print x")
    assert printed == f"x = {', '.join(map(str, range(40000)))}\n"


def test_iota_says_when_it_is_rounded(crosswarp: Command) -> None:
    assert "rounded 1 of 2050 values" in crosswarp.run(f"{keep('half')} x=iota:2050").stderr


@pytest.mark.parametrize(
    ("metal_type", "end"), [("float", 1), ("half", 1), ("bfloat", 1), ("int", 9999), ("char", 128)]
)
def test_random_values_fill_their_range(crosswarp: Command, metal_type: str, end: int) -> None:
    crosswarp.output(f"{keep(metal_type)} x=random:9999 --save x=x.npy")
    x = np.load("x.npy").astype(float) / end
    assert x.shape == (9999,)
    assert 0 <= x.min() < 0.01
    assert 0.99 < x.max() < 1
    assert x.mean() == pytest.approx(0.5, abs=0.02)


def test_random_differs_between_parameters_but_not_between_runs(crosswarp: Command) -> None:
    line = "run KERNELS --kernel axpy x=random:4 y=random:4 a=0 --total-threads 4 --print x,y"
    x, y = crosswarp.output(line).splitlines()
    assert x.removeprefix("x") != y.removeprefix("y")
    assert crosswarp.output(line).splitlines() == [x, y]


def test_float3_is_given_and_printed_without_padding(crosswarp: Command) -> None:
    line = "run KERNELS --kernel shift points=iota:2 by=10,20,30 --total-threads 2 --print points"
    assert crosswarp.output(line) == "points = 10, 21, 32, 13, 24, 35\n"
