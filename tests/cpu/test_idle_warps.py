"""Warps are skipped after an idle one only if they are idle too."""

import numpy as np
import pytest

from tests.cpu.writing import kernel

GROUP = 256


def unsigned(value):
    return value % 2**32


def signed(value):
    return unsigned(value + 2**31) - 2**31


CONDITIONS = {
    "tid < uint(n)": lambda t, n: t < unsigned(n),
    "int(tid) <= n": lambda t, n: t <= n,
    "tid >= uint(n)": lambda t, n: t >= unsigned(n),
    "tid == uint(n)": lambda t, n: t == n,
    "tid != uint(n)": lambda t, n: t != n,
    "tid / 32 == uint(n) / 32": lambda t, n: t // 32 == unsigned(n) // 32,
    "int(tid / 32) < n / 32": lambda t, n: t // 32 < int(n / 32),
    "tid / 32 - uint(n) / 32 < 2": lambda t, n: unsigned(t // 32 - unsigned(n) // 32) < 2,
    "uint(n) / 32 - tid / 32 < 2": lambda t, n: unsigned(unsigned(n) // 32 - t // 32) < 2,
    "tid + uint(n) < 64": lambda t, n: unsigned(t + n) < 64,
    "int(tid / 32 * 32 + uint(n)) < 64": lambda t, n: signed(t // 32 * 32 + n) < 64,
    "tid < uint(n) || tid >= 224": lambda t, n: (t < unsigned(n)) | (t >= 224),
    "tid < uint(n) && tid >= 96": lambda t, n: (t < unsigned(n)) & (t >= 96),
    "tid % 128 < uint(n)": lambda t, n: t % 128 < unsigned(n),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_stage_that_only_some_warps_work_in(condition):
    count = kernel(
        "device int* y, constant int& n, constant int& turns",
        f"""threadgroup int counts[{GROUP}];
        counts[tid] = 0;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (int turn = 0; turn < turns; ++turn) {{
          if ({condition}) counts[tid] += 1;
          threadgroup_barrier(mem_flags::mem_threadgroup);
        }}
        if ({condition}) counts[tid] += 10;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        y[i] = counts[{GROUP} - 1 - tid];""",
    )
    y = np.zeros((2, GROUP), "i4")
    for n in 0, 1, 32, 100, 160, 255, 256, -1, -128, 2**31 - 100, -(2**31):
        count(y, n, 3, groups=2, group_size=GROUP)
        expected = 13 * CONDITIONS[condition](np.arange(GROUP), n)[::-1]
        np.testing.assert_array_equal(y, [expected] * 2, f"n = {n}")
