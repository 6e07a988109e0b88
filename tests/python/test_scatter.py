"""Scatter and gather against NumPy. Values are small whole numbers, so every order sums alike."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import crosswarp as cw
import ml_dtypes  # noqa: F401 (it gives NumPy the dtype "bfloat16")
import numpy as np
import pytest

from tests.cli.command import BUILD_DIR, ROOT

PACKAGE_FOLDER = Path(cw.__file__).parents[1]
OPERATIONS = {
    "add": (cw.scatter_add, np.add),
    "min": (cw.scatter_min, np.minimum),
    "max": (cw.scatter_max, np.maximum),
}
# More than the cache is taken to hold, so that a CPU sorts the updates.
MANY_BINS = 3_300_000


def indices(rng, distribution, count, bins):
    uniform = rng.integers(-bins, bins, count)
    match distribution:
        case "uniform":
            return uniform
        case "sorted":
            return np.sort(uniform)
        case "ascending":
            return np.sort(uniform % bins // 3 * 3)
        case "nearly ascending":
            return np.append(np.sort(uniform[1:] % bins), 0)
        case "hot":
            return np.where(rng.random(count) < 0.9, bins // 2, uniform)
        case "zipf":
            return rng.zipf(1.3, count) % bins


def numbers(rng, shape, dtype="float32"):
    return rng.integers(-3, 9, shape).astype(dtype)


def check(y, refs, x, operation="add", given=None, **options):
    function, ufunc = OPERATIONS[operation]
    expected = y.astype(np.float32 if y.dtype.name.endswith("float16") else y.dtype)
    with np.errstate(invalid="ignore"):
        ufunc.at(expected, refs, np.array(x).astype(y.dtype))
    assert function(y, refs if given is None else given, x, **options) is y
    np.testing.assert_array_equal(y, expected.astype(y.dtype))


@pytest.mark.parametrize(
    "distribution", ["uniform", "sorted", "ascending", "nearly ascending", "hot", "zipf"]
)
def test_every_size_and_distribution_sums_as_numpy_does(distribution):
    rng = np.random.default_rng(1)
    sizes = [(n, m) for n in (1, 31, 32, 33, 2049, 70_001) for m in (1, 7, 1000, 400_000)]
    for count, bins in [*sizes, (500_003, MANY_BINS)]:
        refs = indices(rng, distribution, count, bins).astype(np.int32)
        y, x = numbers(rng, bins), numbers(rng, count)
        plan = cw.ScatterPlan(refs, bins)
        check(y, refs, x)
        check(y, refs, x, deterministic=True)
        check(y, refs, x, given=plan)
        np.testing.assert_array_equal(cw.gather(y, refs), y[refs])
        np.testing.assert_array_equal(cw.gather(y, plan), y[refs])


@pytest.mark.parametrize(
    ("dtype", "index", "operation", "row"),
    [
        ("bool", "uint8", "add", ()),
        ("bool", "int16", "min", (2,)),
        ("int8", "int8", "add", ()),
        ("uint16", "uint16", "max", (3,)),
        ("int32", "uint64", "min", ()),
        ("uint64", "uint32", "max", ()),
        ("int64", "int64", "add", (6,)),
        ("float16", "int32", "max", (20,)),
        ("bfloat16", "int32", "min", ()),
        ("float32", "int32", "add", (7, 11)),
        ("float64", "int64", "add", ()),
        ("complex64", "int32", "add", ()),
    ],
)
def test_dtypes_and_rows(dtype, index, operation, row):
    rng = np.random.default_rng(2)
    for count, bins in [(20_000, 5), (50, 120)]:
        refs = indices(rng, "hot", count, bins)
        refs = (refs % bins if index.startswith("u") else refs).astype(index).reshape(2, -1)
        x = numbers(rng, refs.shape + row, dtype)
        y = numbers(rng, (bins, *row), dtype)
        check(y, refs, x * 1j + 2 if dtype == "complex64" else x, operation)
    np.testing.assert_array_equal(cw.gather(y, refs), y[refs], strict=True)


def test_strided_and_broadcast_operands():
    rng = np.random.default_rng(3)
    refs = rng.integers(-9, 9, 600)[::-2]
    for row, x in [
        ((), 2),
        ((), numbers(rng, 900, "float64")[::3]),
        ((40,), numbers(rng, (300, 1))),
        ((40,), numbers(rng, (40, 300)).T),
        ((4, 10), numbers(rng, (1, 300, 4, 1))[0]),
    ]:
        whole = numbers(rng, (*row[::-1], 18))
        before = whole.copy()
        y = whole.T[::-2]
        check(y, refs, x)
        np.testing.assert_array_equal(whole.T[::2], before.T[::2])
        np.testing.assert_array_equal(cw.gather(y, refs), y[refs])


def test_operands_that_overlap_y_are_read_before_it_changes():
    y = np.random.default_rng(4).integers(0, 5000, 5000)
    check(y, y, y)


def test_special_values():
    rng = np.random.default_rng(5)
    special = np.array([np.nan, np.inf, -np.inf, 1, 2, 3] + [0.5] * 200, np.float32)
    for operation in OPERATIONS:
        for count, bins in [(4000, 40), (300, 1000)]:
            refs = np.sort(rng.integers(40, size=count, dtype=np.int32))
            check(rng.choice(special[:9], bins), refs, rng.choice(special, count), operation)
    for count in (3, 3000):
        y = np.full(100, -0.0, np.float32)
        cw.scatter_add(y, np.zeros(count, np.int32), np.full(count, -0.0, np.float32))
        assert np.signbit(y).all()


@pytest.mark.parametrize("bins", [3, 50_000, 200_000])
def test_halves_are_summed_as_floats_and_rounded_once(bins):
    refs = np.resize(np.array([0, -1], np.int32), 20_000)
    y = np.full(bins, 2, np.float16)
    cw.scatter_add(y, refs, np.ones(refs.size, np.float16))
    np.testing.assert_array_equal(y, (2 + np.bincount(refs % bins)).astype(np.float16))


def run_with_threads(script, threads):
    environment = os.environ | {"CROSSWARP_THREADS": threads, "CROSSWARP_DEVICE": "cpu"}
    return subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=PACKAGE_FOLDER
    )


DIGEST = f"""
import hashlib, numpy as np, crosswarp as cw
rng = np.random.default_rng(6)
x = rng.standard_normal(500_000, np.float32)
for bins in (10, 5000, 400_000, {MANY_BINS}):
    uniform = rng.integers(bins, size=x.size, dtype=np.int32)
    for refs in (uniform, np.sort(uniform // 30 * 30), np.where(x > -1, 3, uniform)):
        y = cw.scatter_add(np.zeros(bins, np.float32), refs, x, deterministic=True)
        print(hashlib.sha1(y).hexdigest())
"""


def test_a_deterministic_sum_has_the_same_bits_for_any_number_of_threads():
    first = run_with_threads(DIGEST, "1")
    assert len(set(first.split())) == 12
    assert run_with_threads(DIGEST, "7") == first


@pytest.mark.parametrize("bins", [10, 400_000, MANY_BINS])
def test_an_index_out_of_range_is_named_and_changes_nothing(bins):
    refs = np.random.default_rng(7).integers(bins, size=(5, 100_000), dtype=np.int32)
    y, x = np.zeros(bins, np.float32), np.ones(refs.shape, np.float32)
    for bad in (bins, -bins - 1, -(2**31)):
        refs[4, 99_998:] = bad
        message = rf"refs\[4, 99998\] is {bad}, but .* from {-bins} to {bins - 1}"
        with pytest.raises(cw.LaunchError, match=message):
            cw.scatter_add(y, refs, x)
        with pytest.raises(cw.LaunchError, match=message):
            cw.gather(y, refs)
        with pytest.raises(cw.LaunchError, match=message):
            cw.ScatterPlan(refs, bins)
    assert not y.any()


@pytest.mark.parametrize(("bad", "dtype"), [(2**32, np.int64), (2**64 - 1, np.uint64)])
def test_a_wide_index_does_not_wrap_into_range(bad, dtype):
    y = np.zeros(2, np.float64 if dtype == np.int64 else np.int32)
    with pytest.raises(cw.LaunchError, match=rf"refs\[1\] is {bad},"):
        cw.scatter_add(y, np.array([0, bad], dtype), np.ones(2, y.dtype))


def test_more_bins_than_32_bits_count():
    y = np.zeros(2**32 + 5, np.uint8)  # Pages that are never touched take no memory.
    refs = np.array([1, 2**31, 2**32 + 1, -4, -(2**32) - 4] * 20)
    cw.scatter_add(y, refs, 1, device="cpu")
    assert cw.gather(y, refs[:3], device="cpu").tolist() == y[refs[:3]].tolist() == [40, 20, 40]


MEMORY = """
import numpy as np, crosswarp as cw
def resident():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmRSS" in line) << 10
refs, y = np.arange(8_000_000, dtype=np.int32) % 2_000_000, np.ones(2_000_000, np.float32)
cw.scatter_add(y[:10], refs % 10, 1)
before = resident()
cw.scatter_add(y, refs, 1)
print((resident() - before) / (refs.nbytes + y.nbytes))
"""


def test_memory_does_not_grow_with_the_threads():
    # The first run also compiles. Freed tables stay resident, in the pool of allocations.
    growth = [float(run_with_threads(MEMORY, "64")) for _ in range(2)]
    assert growth[-1] < 1.1


def test_empty_operands_and_lists():
    y = np.ones(3, np.float32)
    assert cw.scatter_add(y, [], []).tolist() == [1, 1, 1]
    assert cw.scatter_add(y, [0, -1, 0], [1, 2, 3]).tolist() == [5, 1, 3]
    assert cw.gather(y, -1) == 3
    assert cw.gather(np.ones((0, 2)), []).shape == (0, 2)
    assert cw.gather(np.ones((3, 0)), [1, 2]).shape == (2, 0)


def test_a_plan_keeps_its_own_indices_and_pickles():
    refs = np.array([[0, -1], [2, 2]], np.int32)
    plan = cw.ScatterPlan(refs, 4)
    refs[:] = 99
    plan = pickle.loads(pickle.dumps(plan))
    assert (plan.bins, plan.shape) == (4, (2, 2))
    assert cw.gather(np.arange(4, dtype=np.float32), plan).tolist() == [[0, 3], [2, 2]]


Y = np.zeros(3, np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cw.scatter_add(Y, [0, 1], np.ones(3)), r"x has shape \(3,\).* \(2,\)"),
        (lambda: cw.scatter_add(Y, [0.5], 1), "refs must hold integers"),
        (lambda: cw.gather(Y, [True]), "mask"),
        (lambda: cw.gather(Y[:0], [0]), r"refs\[0\] is 0, but there are no bins"),
        (lambda: cw.gather(np.zeros(()), [0]), "y must have an axis"),
        (lambda: cw.scatter_add([0, 0], [0], 1), "'y' expects an array"),
        (lambda: cw.scatter_add(Y, [0], "1"), "'x' expects"),
        (lambda: cw.scatter_add(np.broadcast_to(Y, 3), [0], 1), "read-only"),
        (lambda: cw.scatter_add(Y.astype(int), [0], np.ones(1)), "float64.*int64"),
        (lambda: cw.scatter_add(Y.astype(np.uint8), [0], 256), "x is 256.* 0 to 255"),
        (lambda: cw.scatter_min(Y.astype(np.complex64), [0], 1), "no order"),
        (lambda: cw.scatter_add(Y, cw.ScatterPlan([0], 2), 1), r"for 2 bins.*\(3,\)"),
        (lambda: cw.ScatterPlan([], -1), "bins must not be negative"),
        (lambda: cw.gather(Y, [0], device="abacus"), "abacus"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, message):
    with pytest.raises(cw.LaunchError, match=message):
        call()


ON_A_CARD = """
import numpy as np, crosswarp as cw
from tests.python.test_scatter import check, indices, numbers
rng = np.random.default_rng(8)
for dtype, operation, row, deterministic in [
    ("float32", "add", (), False), ("float64", "max", (2,), False), ("int8", "min", (40,), False),
    ("float16", "add", (), True),
]:
    for distribution, bins in [("sorted", 20), ("ascending", 5000), ("hot", 5000)]:
        refs = indices(rng, distribution, 1500, bins)
        y, x = numbers(rng, (bins, *row), dtype), numbers(rng, (1500, *row), dtype)
        check(y, refs, x, operation, deterministic=deterministic, device="cuda")
plan = cw.ScatterPlan(cw.to_device(refs, "cuda"), bins)
on_card = cw.scatter_add(cw.to_device(y, "cuda"), plan, cw.to_device(x, "cuda"), True)
y = (y + np.bincount(refs % bins, x, bins)).astype(y.dtype)
np.testing.assert_array_equal(cw.gather(on_card, plan), y[refs])
try:
    cw.scatter_add(on_card, [0, bins], 1)
except cw.LaunchError as error:
    print(error)
np.testing.assert_array_equal(on_card, y)
"""


def test_the_gpu_methods_on_the_stand_in_driver():
    paths = {
        "LD_LIBRARY_PATH": str(BUILD_DIR / "tests/stand-in"),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(PACKAGE_FOLDER)]),
    }
    output = subprocess.check_output([sys.executable, "-c", ON_A_CARD], env=os.environ | paths)
    assert b"refs[1] is 5000" in output
