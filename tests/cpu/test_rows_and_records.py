"""Threads that each go through a row, or read a record, give NumPy's answer at the edges too."""

import crosswarp as cw
import numpy as np
import pytest

from tests.cpu.writing import RNG, kernel, read

TYPES = {"uchar": "u1", "short": "i2", "half": "f2", "float": "f4"}


def numbers(count, name):
    return RNG.integers(1, 100, count).astype(TYPES[name])


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("float", [0, 1]),
        ("float", [0, 1, 2]),
        ("float", [-3, -2, -1, 0, 1, 2, 3, 4, 16, 17, 18, 19]),
        ("float", [4, 0, 1, 2, 5, 6]),
        ("half", [0, 1, 2, 3, 4, 5, 6, 7, 8]),
        ("short", [1, 2, 3, 4]),
        ("uchar", [0, 1, 2, 3, 4, 5, 6, 7]),
        ("uchar", [0, 1, 2, 3, 32, 33, 34, 35, 36]),
    ],
)
@pytest.mark.parametrize(
    ("start", "starts"),
    [
        ("places[i]", lambda i, places: places),
        ("i / 4 * 35 + i % 4 * 8", lambda i, places: i // 4 * 35 + i % 4 * 8),
        ("i / 2 * 9 + i % 2 * 4", lambda i, places: i // 2 * 9 + i % 2 * 4),
    ],
)
def test_a_record_is_read_whole(name, fields, start, starts):
    terms = " + ".join(f"{k + 1} * int(own[{field}])" for k, field in enumerate(fields))
    weigh = kernel(
        f"device const {name}* x, device const int* places, device int* y, constant uint& turns",
        f"""for (uint turn = 0; turn < turns; ++turn) {{
          device const {name}* own = x + int({start}) + turn;
          if (i < 64 || i % 3 == turn) y[i] += {terms};
        }}""",
    )
    i = np.arange(128)
    for size, places in (1200, RNG.integers(3, 1100, 128)), (130, RNG.integers(-20, 140, 128)):
        x, y = numbers(size, name), np.zeros(128, "i4")
        weigh(x, places.astype("i4"), y, 2, total_threads=128)
        expected = 0
        for turn in range(2):
            records = read(x, starts(i, places)[:, None] + turn + fields).astype(int)
            sums = records @ (np.arange(len(fields)) + 1)
            expected += np.where((i < 64) | (i % 3 == turn), sums, 0)
        np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize("name", TYPES)
def test_each_thread_updates_its_own_row(name):
    update = kernel(
        f"device {name}* x, device int* sums, constant int& width, constant int& shorter",
        """int sum = 0;
        for (int k = 0; k < width - int(i) % 3 * shorter; ++k) {
          sum = sum * 3 % 1001 + int(x[i * width + k]);
          x[i * width + k] += k;
        }
        sums[i] = sum;""",
    )
    for width, shorter in (1, 0), (3, 1), (8, 0), (21, 0), (21, 5):
        x, sums = numbers(70 * width, name), np.zeros(70, "i4")
        rows, expected = x.reshape(70, width).copy(), np.zeros(70, int)
        update(x, sums, width, shorter, total_threads=70)
        for k in range(width):
            goes_on = k < width - np.arange(70) % 3 * shorter
            expected = np.where(goes_on, expected * 3 % 1001 + rows[:, k].astype(int), expected)
            rows[goes_on, k] += k
        np.testing.assert_array_equal(sums, expected)
        np.testing.assert_array_equal(x, rows.ravel())
    with pytest.raises(cw.KernelFault, match=r"wrote x\[511\]"):
        update(numbers(511, name), sums, 8, 0, total_threads=64)


def test_a_thread_reads_the_fields_that_it_has_just_written():
    add_up = kernel(
        "device int* x, constant uint& width",
        """device int* own = x + i * width;
        for (int k = 1; k < 8; ++k) own[k] += own[k - 1];
        own[2] = own[7];
        own[0] = *(device volatile int*)&own[2] + own[3];""",
    )
    x = RNG.integers(1, 100, (64, 8)).astype("i4")
    expected = x.cumsum(axis=1)
    expected[:, 2] = expected[:, 7]
    expected[:, 0] = expected[:, 2] + expected[:, 3]
    add_up(x, 8, total_threads=64)
    np.testing.assert_array_equal(x, expected)


def test_nibbles_are_cut_from_neighbouring_bytes():
    unpack = kernel(
        "device const uchar* x, device float* y",
        """float sum = 0;
        for (int k = 0; k < 4; ++k) {
          const uchar byte = x[4 * i + k];
          sum = sum * 4 + float(uchar(byte << 3) | (byte >> 6)) + float(uchar(byte & 0xf0));
        }
        y[i] = sum;""",
    )
    x, y = RNG.integers(0, 256, (64, 4)).astype("u1"), np.zeros(64, "f4")
    unpack(x, y, total_threads=64)
    np.testing.assert_array_equal(y, ((x << 3 | x >> 6).astype(int) + (x & 0xF0)) @ [64, 16, 4, 1])


@pytest.mark.parametrize("group_size", [1, 64])
@pytest.mark.parametrize(
    ("loop", "indices"),
    [
        ("for (int k = first; k < last; ++k) sum += x[k]", lambda k: k),
        ("for (int k = first; k < last; ++k) sum += x[2 * k + 3]", lambda k: 2 * k + 3),
        ("for (int k = first; k < last; ++k) sum += x[40 - k]", lambda k: 40 - k),
        ("for (int k = first; k < last; ++k) sum += x[uchar(k)]", lambda k: k % 256),
        ("for (long k = first; k != max(first, last); ++k) sum += x[k - 1]", lambda k: k - 1),
    ],
)
def test_a_walk_that_leaves_its_array_reads_zeros(group_size, loop, indices):
    add_up = kernel(
        "device const int* x, device const int2* ends, device int* y",
        f"const int first = ends[i].x, last = ends[i].y; int sum = 0; {loop}; y[i] = sum;",
    )
    ends = [(a, b) for a in (-5, -1, 0, 1, 250, 299, 300) for b in (0, 9, 41, 42, 148, 150, 301)]
    ends += [(0, 300), (0, 4096), (0, 4097), (2, 9000)]
    around = RNG.integers(1, 100, 500).astype("i4")
    x, y = around[100:400], np.zeros(len(ends), "i4")
    add_up(x, np.array(ends, "i4"), y, total_threads=len(ends), group_size=group_size)
    assert y.tolist() == [read(x, indices(np.arange(*pair))).sum() for pair in ends]


def test_a_walk_that_writes_past_its_array_is_a_fault():
    fill = kernel("device int* y, constant int& n", "for (int k = 0; k < n; ++k) y[k] = k;")
    around = np.zeros(12, "i4")
    fill(around[:10], 10, total_threads=1, group_size=1)
    with pytest.raises(cw.KernelFault, match=r"wrote y\[10\]"):
        fill(around[:10], 11, total_threads=1, group_size=1)
    assert around.tolist() == [*range(10), 0, 0]


@pytest.mark.parametrize("turns", ["3", "1 + tid / 32 % 3"])
def test_warps_that_skip_whole_pages_keep_their_own_sums(turns):
    add_up = kernel(
        "device const uint* x, device uint* y",
        f"""threadgroup uint sums[256];
        uint sum = 0;
        _Pragma("nounroll") for (uint turn = 0; turn < {turns}; ++turn) {{
          const uint at = turn * 1024 + tid * 4;
          for (int k = 0; k < 4; ++k) {{
            for (int round = 0; round < 8; ++round) sum = (sum ^ sum >> 7) * 31 + x[at + k];
          }}
        }}
        sums[tid] = sum;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        y[i] = sums[255 - tid];""",
    )
    x, y = RNG.integers(0, 2**32, (3, 256, 4), "u4"), np.zeros(256, "u4")
    add_up(x, y, groups=1, group_size=256)
    expected, counts = np.zeros(256, "u4"), 3 if turns == "3" else 1 + np.arange(256) // 32 % 3
    for turn, k, _ in np.ndindex(3, 4, 8):
        mixed = (expected ^ expected >> 7) * 31 + x[turn, :, k]
        expected = np.where(turn < counts, mixed, expected)
    np.testing.assert_array_equal(y, expected[::-1])


@pytest.mark.parametrize("group", [8, 32, 64])
@pytest.mark.parametrize("memory", ["threadgroup", "device"])
def test_a_barrier_holds_after_loops_that_suit_scalar_code(memory, group):
    shared = (
        "threadgroup int sums[64]" if memory == "threadgroup" else "auto sums = spare + i - tid"
    )
    exchange = kernel(
        "device const int* starts, device const int* x, device int* spare, device int* y",
        f"""{shared};
        int sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; ++k) sum += x[k];
        sums[tid] = sum;
        threadgroup_barrier(mem_flags::mem_{memory});
        y[i] = sums[{group} - 1 - tid];""",
    )
    starts = np.cumsum(RNG.integers(1, 9, 2 * group + 1)).astype("i4")
    x = RNG.integers(1, 1000, starts[-1]).astype("i4")
    spare, y = np.zeros((2, 2, group), "i4")
    exchange(starts, x, spare, y, groups=2, group_size=group)
    np.testing.assert_array_equal(y, np.add.reduceat(x, starts[:-1]).reshape(2, -1)[:, ::-1])
