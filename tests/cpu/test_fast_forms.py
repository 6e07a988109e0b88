"""Each form that the back end picks for speed gives NumPy's answer, at the edges too."""

import ctypes
import mmap

import crosswarp as cw
import ml_dtypes
import numpy as np
import pytest

from tests.cpu.writing import RNG, kernel


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("half", "f2"), ("bfloat", ml_dtypes.bfloat16), ("float", "f4"), ("uchar", "u1")],
)
@pytest.mark.parametrize("each", [2, 4, 8])
def test_a_threads_few_elements_stop_at_the_end(name, dtype, each):
    reverse = kernel(
        f"device const {name}* x, device {name}* y, constant uint& n",
        f"""{name} own[{each}];
        for (uint k = 0; k < {each}; ++k) {{
          own[k] = i * {each} + k < n ? x[i * {each} + k] : {name}(0);
        }}
        for (uint k = 0; k < {each}; ++k) {{
          if (i * {each} + k < n) y[i * {each} + k] = own[k] + own[{each - 1} - k];
        }}""",
    )
    x = RNG.integers(1, 100, 96 * each).astype(dtype)
    for n in (0, 1, 32 * each - 1, 32 * each, 64 * each + 1, 96 * each):
        y = np.zeros_like(x)
        reverse(x, y, n, total_threads=96)
        rows = np.where(np.arange(x.size) < n, x.astype("f4"), 0).reshape(-1, each)
        expected = np.where(np.arange(x.size) < n, (rows + rows[:, ::-1]).ravel(), 0)
        np.testing.assert_array_equal(y.astype("f4"), expected)


def test_clamped_neighbours_are_summed_without_overflow():
    smooth = kernel(
        "device const uchar* x, device uchar* y, device uchar* z, constant int& n",
        """int sum = 0;
        for (int d = -2; d <= 2; ++d) sum += x[clamp(int(i) + d, 0, n - 1)];
        y[i] = sum / 5;
        z[i] = sum * 100 / 777;""",
    )
    for n in (1, 33, 34, 35, 200):
        x = RNG.integers(200, 256, n).astype("u1")
        y, z = np.zeros_like(x), np.zeros_like(x)
        smooth(x, y, z, n, total_threads=n)
        sums = np.convolve(np.pad(x.astype(int), 2, "edge"), np.ones(5, int), "valid")
        np.testing.assert_array_equal(y, sums // 5)
        np.testing.assert_array_equal(z, sums * 100 // 777)


@pytest.mark.parametrize(("name", "dtype"), [("int", "i4"), ("long", "i8")])
def test_an_index_with_flipped_bits(name, dtype):
    flip = kernel(
        f"device const {name}* x, device {name}* y, device {name}* z, constant uint& bits",
        f"""threadgroup {name} tile[128];
        tile[tid] = -1;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (tid % 3 != 0) tile[tid ^ bits] = x[i];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        y[i] = tile[tid] + x[i ^ bits] + simd_shuffle_xor(int(tid), ushort(bits % 32));
        z[i ^ bits] = x[i];""",
    )
    x, at = RNG.integers(1000, size=128).astype(dtype), np.arange(128)
    for bits in (0, 1, 6, 8, 21, 32, 127):
        y, z = np.zeros_like(x), np.zeros_like(x)
        flip(x, y, z, bits, groups=1, group_size=128)
        tile = np.where((at ^ bits) % 3 != 0, x[at ^ bits], -1)
        np.testing.assert_array_equal(y, tile + x[at ^ bits] + (at ^ bits % 32))
        np.testing.assert_array_equal(z, x[at ^ bits])


@pytest.mark.parametrize(
    ("name", "dtype"), [("uint", "u4"), ("int", "i4"), ("ushort", "u2"), ("short", "i2")]
)
def test_division_by_one_number(name, dtype):
    divide = kernel(
        f"device const {name}* x, device {name}* y, constant {name}& by", "y[i] = x[i] / by;"
    )
    limits = np.iinfo(dtype)
    for by in (1, 3, 7, 49, 641, limits.max - 1, limits.max, limits.min + 1, limits.min // 3 + 5):
        multiples = RNG.integers(limits.min, limits.max, 64) // by * by
        x = np.concatenate([multiples - 1, multiples, [limits.min, limits.max]])
        x = x.clip(limits.min, limits.max)
        y = np.zeros(x.size, dtype)
        divide(x.astype(dtype), y, int(by), total_threads=x.size)
        np.testing.assert_array_equal(y, np.sign(x) * np.sign(by) * (abs(x) // abs(by)))


def test_rows_of_their_own_lengths_name_the_thread_that_faults():
    rows = kernel(
        "device const int* starts, device const int* at, device const float* x, device float* y",
        """float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; ++k) sum += x[at[k]];
        y[i] = sum;""",
    )
    starts = np.cumsum([0, *RNG.integers(1, 9, 300)]).astype("i4")
    at, x = RNG.integers(50, size=starts[-1]).astype("i4"), np.arange(50, dtype="f4")
    y = np.zeros(299, "f4")
    with pytest.raises(cw.KernelFault, match=r"y\[299\](.|\n)*thread \(299, 0, 0\)"):
        rows(starts, at, x, y, total_threads=300)
    np.testing.assert_array_equal(y, np.add.reduceat(x[at], starts[:-1])[:299])


def test_many_accumulators_cross_barriers():
    products = kernel(
        "device const float* a, device const float* b, device float* c, constant uint& n",
        """threadgroup float tile[16];
        float sums[16] = {};
        for (uint k = 0; k < n; ++k) {
          if (tid < 16) tile[tid] = b[k * 16 + tid];
          threadgroup_barrier(mem_flags::mem_threadgroup);
          for (uint j = 0; j < 16; ++j) sums[j] += a[i * n + k] * tile[j];
          threadgroup_barrier(mem_flags::mem_threadgroup);
        }
        for (uint j = 0; j < 16; ++j) c[i * 16 + j] = sums[j];""",
    )
    for rows in (128, 100):  # The edge group's warps do not all reach the barriers.
        a, b = RNG.integers(9, size=(rows, 5)), RNG.integers(9, size=(5, 16))
        c = np.zeros((rows, 16), "f4")
        products(a.astype("f4"), b.astype("f4"), c, 5, total_threads=rows, group_size=64)
        np.testing.assert_array_equal(c, a @ b)


@pytest.mark.parametrize(
    "loop",
    [
        "for (uint k = tid; k <= 4096; k += 64)",
        "for (int k = 4095 - tid; k >= -1; k -= 64)",
        "for (uint k = tid + 1; k < 8192; k *= 2)",
        "for (uint k = tid + 4033; k > 0; k >>= 1)",
    ],
)
def test_a_loop_that_just_leaves_its_array_keeps_its_guard(loop):
    overrun = kernel(
        "device int* y",
        f"""threadgroup int tile[4096];
        {loop} tile[k] = k;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        y[i] = tile[tid];""",
    )
    with pytest.raises(cw.KernelFault, match="wrote tile"):
        overrun(np.zeros(64, "i4"), groups=1, group_size=64)


def test_without_guards_inactive_lanes_read_nothing_past_the_end():
    pages = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), "f4")
    second = ctypes.c_void_p(pages.ctypes.data + mmap.PAGESIZE)
    assert ctypes.CDLL(None).mprotect(second, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    x, y = pages[: mmap.PAGESIZE // 4][-5:], np.zeros(5, "f4")
    x[:] = range(5)
    copy = kernel("device const float* x, device float* y", "if (i < 5) y[i] = x[i];")
    copy(x, y, total_threads=32, guards=False)
    assert y.tolist() == [0, 1, 2, 3, 4]


def test_each_warp_keeps_its_own_shuffle_across_a_barrier():
    swap = kernel(
        "device const int* x, device int* y, constant int& n",
        """const int other = simd_shuffle_xor(x[i], ushort(n));
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (n > 2) y[i] = other;""",
    )
    x, y = np.arange(64, dtype="i4"), np.zeros(64, "i4")
    swap(x, y, 5, groups=1, group_size=64)
    np.testing.assert_array_equal(y, x ^ 5)


def test_two_runs_of_edge_tests_may_touch():
    fill = kernel(
        "device int* y, constant uint& n",
        """if (i < n) y[i] = 1;
        if (i + 64 < n) y[i + 64] = 1;
        if (i >= n) y[i] = 2;
        if (i + 128 < n) y[i + 128] = 1;
        if (i + 192 < n) y[i + 192] = 1;""",
    )
    at = np.arange(256)
    for n in (20, 100, 256):
        y = np.zeros(256, "i4")
        fill(y, n, groups=1, group_size=64)
        np.testing.assert_array_equal(y, np.where(at < n, 1, 2 * (at < 64)))


def test_lanes_stay_in_step_through_volatile_device_memory():
    exchange = cw.compile(
        """__global__ void k(const int* starts, const int* x, volatile int* y) {
          int i = threadIdx.x, sum = 0;
          for (int k = starts[i]; k < starts[i + 1]; ++k) sum += x[x[k]];
          y[i] = sum;
          y[64 + i] = y[i ^ 1];
        }""",
        language="cuda",
    )["k"]
    starts = np.cumsum([0, *RNG.integers(1, 9, 64)]).astype("i4")
    x, y = RNG.integers(64, size=starts[-1]).astype("i4"), np.zeros(128, "i4")
    exchange(starts, x, y, groups=1, group_size=64)
    np.testing.assert_array_equal(y[64:], np.add.reduceat(x[x], starts[:-1])[np.arange(64) ^ 1])


def test_a_long_kernel_whose_lanes_keep_parting():
    stages = 30
    sort = kernel(
        "device const int* x, device int* y, constant uint& n, uint step [[threads_per_grid]]",
        "for (uint row = i; row < n; row += step) { int own[8], total = 0, length;"
        + "".join(
            f"""length = 1 + (row + {stage}) % 8;
            for (int k = 0; k < length; ++k) {{
              int at = k, value = x[row + {stage} + k];
              for (; at > 0 && own[at - 1] > value; --at) own[at] = own[at - 1];
              own[at] = value;
            }}
            total += own[length / 2];"""
            for stage in range(stages)
        )
        + "y[row] = total; }",
    )
    x, y = RNG.integers(1, 1000, 400).astype("i4"), np.zeros(300, "i4")
    sort(x, y, len(y), groups=2, group_size=64)
    for row, total in enumerate(y):
        runs = (np.sort(x[at : at + 1 + at % 8]) for at in range(row, row + stages))
        assert total == sum(run[len(run) // 2] for run in runs)
