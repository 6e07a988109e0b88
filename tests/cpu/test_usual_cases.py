"""Code that has a version for its usual case gives NumPy's answer in the other cases too."""

import crosswarp as cw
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


@pytest.mark.parametrize("width", [3, 7, 28, 40, 64])
@pytest.mark.parametrize("stride", [1, 2])
def test_a_convolution_whose_warps_span_several_rows(width, stride):
    convolve = kernel(
        """device const int* x, device int* y, constant int& width, constant int& stride,
        constant int& taps, constant int& first""",
        """const int at = int(i) + first, column = at % width, row = at / width % 5;
        const int layer = at / (5 * width);
        int sum = 0;
        for (int tap = 0; tap < taps; ++tap) {
          const int from = column * stride + tap - 1;
          if (from >= 0 && from < width) sum += (tap + 1) * x[(layer * 5 + row) * width + from];
        }
        y[i] += sum;""",
    )
    x = RNG.integers(1, 100, 15 * width).astype("i4")
    for first in 0, -9:
        y = np.zeros(x.size, "i4")
        convolve(x, y, width, stride, 3, first, total_threads=y.size)
        rows, columns = divided(np.arange(y.size) + first, width)
        starts = columns[:, None] * stride + np.arange(3) - 1
        values = read(x, rows[:, None] * width + starts) * ((starts >= 0) & (starts < width))
        np.testing.assert_array_equal(y, values @ [1, 2, 3])


@pytest.mark.parametrize(
    ("position", "group_size"),
    [
        ("at", None),
        ("group * uint2(16, 8) + local", (16, 8)),
        ("group * uint2(2, 64) + local", (2, 64)),
    ],
)
def test_a_kernel_whose_x_is_the_row(position, group_size):
    source = f"""kernel void k(device const int* a, device int* b, constant uint& n,
        uint2 at [[thread_position_in_grid]], uint2 group [[threadgroup_position_in_grid]],
        uint2 local [[thread_position_in_threadgroup]]) {{
      const uint2 p = {position};
      b[p.x * n + p.y] = a[p.x * n + p.y] * 1000 + a[p.y] + p.x;
    }}"""
    by_rows = cw.compile(source, language="metal")["k"]
    a, b = RNG.integers(1, 100, (37, 300)).astype("i4"), np.zeros((37, 300), "i4")
    by_rows(a, b, 300, total_threads=(37, 300), group_size=group_size)
    np.testing.assert_array_equal(b, a * 1000 + a[0] + np.arange(37)[:, None])
    with pytest.raises(cw.KernelFault, match=r"thread \(36, 299, 0\)"):
        by_rows(a, b.ravel()[:-1], 300, total_threads=(37, 300), group_size=group_size)


@pytest.mark.parametrize("first", [0, 2**31 - 32])
def test_threads_that_are_chosen_by_their_bits(first):
    tests = ["(at & u) == 0", "(u & at) != 0", "(at ^ u) > at", "(u ^ at) <= at", "(at ^ u) < at"]
    choose = kernel(
        "device int* y, constant uint& u",
        f"const uint at = i + {first}u;"
        + "".join(f"if ({test}) y[{k} * 96 + i] = 1;" for k, test in enumerate(tests)),
    )
    at = np.arange(96) + first
    for u in 0, 1, 5, 16, 31, 32, 33, 96, 2**31, 2**32 - 1:
        y = np.zeros((5, 96), "i4")
        choose(y, u, total_threads=96)
        np.testing.assert_array_equal(y, [eval(test, {"at": at, "u": u}) for test in tests])
