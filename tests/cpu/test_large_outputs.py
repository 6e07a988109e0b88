"""Outputs that are larger than the cache are written past it, and come out the same."""

import ml_dtypes
import numpy as np
import pytest

from tests.cpu.writing import RNG, kernel


def huge(dtype, offset):
    """A GiB that starts `offset` bytes into a cache line. Only the pages in use take memory."""
    memory = np.zeros(2**30 + 128, "u1")
    return memory[-memory.ctypes.data % 64 + offset :][: 2**30].view(dtype)


@pytest.mark.parametrize(
    ("name", "dtype", "fields"),
    [
        ("uchar", "u1", 1),
        ("uchar", "u1", 4),
        ("half", "f2", 1),
        ("half", "f2", 8),
        ("bfloat", ml_dtypes.bfloat16, 4),
        *(("float", "f4", fields) for fields in (1, 2, 3, 4, 8, 12)),
        ("long", "i8", 2),
    ],
)
def test_records_at_any_alignment(name, dtype, fields):
    reverse = kernel(
        f"device const {name}* x, device {name}* y, constant uint& n",
        f"""if (i >= n) return;
        for (int k = 0; k < {fields}; ++k) y[i * {fields} + k] = x[(i + 1) * {fields} - 1 - k];""",
    )
    x = RNG.integers(1, 100, (1000, fields)).astype(dtype)
    for offset in 0, 8, 16, 32:
        y = huge(dtype, offset)
        reverse(x, y, len(x), total_threads=1024)
        np.testing.assert_array_equal(y[: x.size], x[:, ::-1].ravel())
        assert not y[x.size : 2 * x.size].any()


@pytest.mark.parametrize("index", ["i / 16 * pitch + i % 16", "i / 32 * pitch + 31 - i % 32", "i"])
def test_rows_that_start_anywhere_and_a_store_that_is_overwritten(index):
    fill = kernel(
        "device int* y, constant uint& pitch",
        f"for (uint turn = 0; turn < pitch; ++turn) if (turn < 3 || i % 5) y[{index}] = i + turn;",
    )
    i = np.arange(256)
    for pitch in 32, 48, 36, 33:
        y, expected = huge("i4", 0), np.zeros(2000, "i4")
        fill(y, pitch, total_threads=256)
        at = eval(index.replace("/", "//"))
        expected[at] = i + np.where(i % 5, pitch - 1, 2)
        np.testing.assert_array_equal(y[:2000], expected)
