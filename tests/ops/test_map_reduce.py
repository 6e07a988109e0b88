"""`map_reduce` beside NumPy's reductions and exact sums."""

import math

import crosswarp as cw
import numpy as np
import pytest

from tests.ops.arrays import BFLOAT16, DTYPES, assert_same, random_shape, scattered, seeds, values

REDUCTIONS = ["sum", "prod", "min", "max", "argmin", "argmax", "any", "all"]


def reduced(x, reduction, **options):
    return cw.map_reduce("x", reduction, x=x, **options)


@pytest.mark.parametrize("seed", seeds(16))
def test_any_reduction_of_any_layout_and_dtype(seed):
    rng = np.random.default_rng(seed)
    reduction, dtype = REDUCTIONS[seed % 8], DTYPES[rng.integers(len(DTYPES))]
    shape = random_shape(rng, 200_000)
    x = values(rng, shape, dtype, special=rng.random() < 0.5)
    if reduction in ("sum", "prod") and dtype.kind in "fc":
        # These give the same result in any order.
        x = rng.choice([-1, 1], shape).astype(dtype)
    axis = tuple(a - len(shape) * (a % 2) for a in range(len(shape)) if rng.random() < 0.5)
    if reduction.startswith("arg"):
        axis = axis[0] if axis else None
    options = {"axis": axis, "keepdims": rng.random() < 0.5}
    expected = getattr(np, reduction)(x, **options)
    assert_same(reduced(scattered(rng, x), reduction, **options), expected)


@pytest.mark.parametrize("shape", [(3, 70_001), (70_001, 3), (1100, 1030), (600, 32), (5, 7)])
def test_every_element_counts_once(rng, shape):
    a, b = values(rng, shape, "i4").astype("f4"), values(rng, shape[1], "i4").astype("f4")
    for axis in (None, 0, 1):
        assert_same(cw.map_reduce("a * b", "sum", axis=axis, a=a, b=b), (a * b).sum(axis))


@pytest.mark.parametrize("shape", [(2, 2**20), (2**15, 64)])
@pytest.mark.parametrize("kind", ["tenths", "random"])
def test_sums_are_as_accurate_as_numpys_pairwise_ones_along_any_axis(rng, shape, kind):
    x = np.full(shape, 0.1, "f4") if kind == "tenths" else rng.random(shape, "f4")
    axis = int(np.argmax(shape))
    rows = np.moveaxis(x, axis, -1).copy()
    exact = np.array([math.fsum(row) for row in rows.tolist()])
    error = np.abs(reduced(x, "sum", axis=axis) - exact).max()
    assert error <= np.abs(rows.sum(-1) - exact).max()


def test_sums_keep_infinities_and_nans():
    x = np.ones((4, 50_000), "f4")
    x[0, 7] = x[1, 7] = np.inf
    x[1, -1], x[2, 300], x[3] = -np.inf, np.nan, 3e38
    assert_same(reduced(x, "sum", axis=1), np.float32([np.inf, np.nan, np.nan, np.inf]))


@pytest.mark.parametrize("dtype", [np.float16, BFLOAT16])
def test_halves_accumulate_in_float(dtype):
    assert_same(reduced(np.ones(8192, dtype), "sum"), np.array(8192, dtype))


@pytest.mark.parametrize("reduction", ["min", "argmax"])
def test_nan_wins_and_then_the_first_of_a_tie(rng, reduction):
    x = rng.integers(3, size=(40, 20_000)).astype("f4")
    x[0], x[1], x[:, 0], x[:, 1] = np.inf, -np.inf, np.inf, -np.inf
    x[2, :2], x[2, 2:] = -np.inf, -np.inf
    x[5:9, [17_000, 18_000, 19_999]] = np.nan
    for axis in (None, 0, 1):
        assert_same(reduced(x, reduction, axis=axis), getattr(x, reduction)(axis))


def test_a_place_among_several_axes_counts_in_row_major_order(rng):
    x = rng.integers(50, size=(6, 5, 40)).astype("f4")
    expected = x.transpose(1, 0, 2).reshape(5, -1).argmax(1)
    assert_same(reduced(np.asfortranarray(x), "argmax", axis=(2, 0)), expected)


def test_more_than_2_to_the_31_elements():
    ones = np.broadcast_to(np.int64(1), 2**31 + 5)
    assert reduced(ones, "sum") == 2**31 + 5


def test_empty_input():
    x = np.empty((0, 3), "f4")
    for reduction in ("sum", "all"):
        for axis in (None, 0, 1):
            assert_same(reduced(x, reduction, axis=axis), getattr(x, reduction)(axis))
    assert reduced(x, "min", axis=1).shape == (0,)
    with pytest.raises(cw.LaunchError, match=r"no argmin of no elements, and axis 0 .* \(0, 3\)"):
        reduced(x, "argmin")


def test_out_may_be_strided_and_overlap_the_input():
    x = np.arange(12, dtype="f4").reshape(3, 4)
    out = x[::-1, 0]
    assert reduced(x, "sum", axis=1, out=out) is out
    assert out.tolist() == [6, 22, 38]


def test_dtype_is_that_of_the_sum():
    x = np.float32([2**24, 1])
    assert_same(reduced(x, "sum", dtype="float64"), np.float64(2**24 + 1))


@pytest.mark.parametrize(
    ("reduction", "options", "message"),
    [
        ("mean", {}, "no reduction 'mean'; the reductions are sum, prod"),
        ("sum", {"axis": 2}, r"axis 2 is out of range for the shape \(2, 3\)"),
        ("sum", {"axis": (1, -1)}, "axis 1 is given twice"),
        ("sum", {"axis": 0.5}, "axis expects an integer"),
        ("sum", {"axis": 0, "out": np.ones(2)}, r"out has shape \(2,\), but the result .* \(3,\)"),
    ],
)
def test_a_wrong_call_is_named(reduction, options, message):
    with pytest.raises(cw.LaunchError, match=message):
        reduced(np.ones((2, 3), "f4"), reduction, **options)


@pytest.mark.parametrize("reduction", ["sum", "argmax"])
def test_many_short_rows_of_an_odd_number(reduction):
    x = np.random.default_rng(0).integers(0, 1000, (4201, 1001)).astype("f4")
    result = cw.map_reduce("x", reduction, axis=1, x=x)
    np.testing.assert_array_equal(result, getattr(np, reduction)(x.astype(int), axis=1))
