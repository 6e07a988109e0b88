"""Seeded arrays in many layouts, and comparisons with NumPy's results."""

import os

import ml_dtypes
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [np.dtype(name) for name in ("float16", "float32", "float64")]
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
DTYPES = [np.dtype(bool), *INTEGERS, *FLOATS, np.dtype("complex64")]
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1.0, -1.0, 0.5, -2.5, 1e-42, 3e38]
LENGTHS = [1, 2, 3, 7, 31, 32, 33, 70, 300]


def seeds(count):
    """More of them find more: CROSSWARP_TEST_SCALE=20 pytest tests/ops"""
    return range(count * int(os.environ.get("CROSSWARP_TEST_SCALE", "1")))


def values(rng, shape, dtype, special=False):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.integers(2, size=shape).astype(bool)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        result = rng.integers(max(info.min, -9), 10, shape, dtype)
        extremes = np.array([info.min, info.max, 0], dtype)
    else:
        parts = rng.normal(0, 3, (2, *np.empty(shape, bool).shape))
        result = (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)
        with np.errstate(over="ignore"):
            extremes = np.array([0, 1, 1j] if dtype.kind == "c" else SPECIAL).astype(dtype)
    if special:
        result = np.where(rng.random(shape) < 0.4, rng.choice(extremes, shape), result)
    return np.asarray(result)


def random_shape(rng, most_elements=40_000):
    while True:
        shape = tuple(int(n) for n in rng.choice(LENGTHS, rng.integers(5)))
        if np.prod(shape) <= most_elements:
            return shape


def scattered(rng, array):
    """The same values, with the axes in any order in memory, and any steps along them."""
    order = rng.permutation(array.ndim)
    steps = rng.choice([1, 1, -1, 2, -3], array.ndim)
    room = np.zeros([array.shape[axis] * abs(steps[axis]) for axis in order], array.dtype)
    view = room.transpose(np.argsort(order))[(*(slice(None, None, s) for s in steps), ...)]
    view[...] = array
    return view


def broadcasting_to(rng, shape):
    return tuple(n if rng.random() < 0.7 else 1 for n in shape)[rng.choice([0, 0, 1]) :]


def assert_same(actual, expected, ulps=0):
    """In shape, dtype and values. `ulps` is relative, and for floats only."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "biu":
        return assert_array_equal(actual, expected)
    info = ml_dtypes.finfo(expected.dtype)
    wide = complex if expected.dtype.kind == "c" else float
    relative, absolute = ulps * float(info.eps), ulps * float(info.smallest_subnormal)
    return assert_allclose(actual.astype(wide), expected.astype(wide), relative, absolute)
