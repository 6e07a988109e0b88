"""Code that has a version for its usual case gives NumPy's answer in the other cases too."""

import numpy as np
import pytest

from tests.cpu.writing import RNG, kernel, read


def divided(a, b):
    """As C divides, and as by one if `b` is zero."""
    b = b or 1
    return (a - np.fmod(a, b)) // b, np.fmod(a, b)


@pytest.mark.parametrize("name", ["int", "long"])
@pytest.mark.parametrize("loop", ["int at = i;", "for (int at = i; at < 320; at += step)"])
def test_coordinates_from_divisions(name, loop):
    look_up = kernel(
        f"""device const int* x, device int* y, constant {name}& shift, constant {name}& plane,
        constant {name}& width, uint step [[threads_per_grid]]""",
        f"""{loop} {{
          const {name} rest = (at + shift) % plane, layer = (at + shift) / plane;
          int sum = x[x[layer + 200] + rest % width];
          for (int k = 0; k < rest / width % 3; ++k) sum += x[500 + k + rest % width];
          y[at] = sum + layer;
        }}""",
    )
    x = RNG.integers(100, 600, 1000).astype("i4")
    sizes = (128, 64), (100, 40), (7, 3), (0, 32), (-1, 1), (128, -64), (2**31 - 1, 0)
    for shift in 0, 5, -100:
        for plane, width in sizes:
            y = np.zeros(320, "i4")
            look_up(x, y, shift, plane, width, total_threads=96 if "for" in loop else 320)
            layer, rest = divided(np.arange(320) + shift, plane)
            row, column = divided(rest, width)
            expected = read(x, read(x, layer + 200) + column) + layer
            for k in range(2):
                expected += np.where(k < np.fmod(row, 3), read(x, 500 + k + column), 0)
            np.testing.assert_array_equal(y, expected, f"{shift} {plane} {width}")


def test_a_dividend_that_wraps_within_a_warp():
    look_up = kernel(
        "device const uint* x, device uint* y, constant uint& shift, constant uint& n",
        "y[i] = x[(i + shift) / n % 50] + x[(i + shift) % n % 50];",
    )
    x, y = RNG.integers(1, 1000, 50).astype("u4"), np.zeros(64, "u4")
    for shift in 2**31 - 9, 2**32 - 9:
        for n in 1000, 2**31, 2**32 - 1:
            look_up(x, y, shift, n, total_threads=64)
            quotient, remainder = divmod((np.arange(64) + shift) % 2**32, n)
            np.testing.assert_array_equal(y, x[quotient % 50] + x[remainder % 50])


def test_strides_that_are_given_at_run_time():
    mirror = kernel(
        "device const int* x, device int* y, constant long* strides, constant uint& bytes",
        """threadgroup int sums[64];
        const long at = i * 2 * strides[0] + strides[1];
        sums[tid] = x[at] + 2 * x[at + strides[0]];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        y[i] = sums[63 - tid] + *(device const int*)((device const char*)x + i * bytes);""",
    )
    x, y, i = RNG.integers(1, 1000, 700).astype("i4"), np.zeros(128, "i4"), np.arange(128)
    for stride in 1, 0, 3, -1:
        for step in 1, 2:
            mirror(x, y, np.array([stride, 200]), 4 * step, groups=2, group_size=64)
            at = i * 2 * stride + 200
            sums = read(x, at) + 2 * read(x, at + stride)
            np.testing.assert_array_equal(y, sums.reshape(2, 64)[:, ::-1].ravel() + x[i * step])


@pytest.mark.parametrize("index", ["tid * 4 + 4", "i * 8 + 3", "i * 0x4000000", "tid * 2 - 7"])
@pytest.mark.parametrize("name", ["int", "uint"])
def test_a_bound_on_an_index_that_steps_by_several(index, name):
    tests = ["<", "<=", "==", ">", ">="]
    compare = kernel(
        f"device int* y, constant {name}& n",
        "".join(f"if ({name}({index}) {t} n) y[{k} * 64 + i] = 1;" for k, t in enumerate(tests)),
    )
    dtype = {"int": "i4", "uint": "u4"}[name]
    values = eval(index, {"i": np.arange(64), "tid": np.arange(64)}).astype(dtype)
    for n in np.array([0, 3, 4, 5, 127, 128, 129, 251, 2**26, 2**31, -7, -1]).astype(dtype):
        y = np.zeros((5, 64), "i4")
        compare(y, int(n), groups=1, group_size=64)
        expected = [values < n, values <= n, values == n, values > n, values >= n]
        np.testing.assert_array_equal(y, expected)
