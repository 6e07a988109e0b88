"""Lazy operators and functions beside NumPy's eager ones."""

import gc
import itertools
import operator as op
import pickle

import crosswarp as cw
import mlx.core as mx
import numpy as np
import pytest

from tests.ops.arrays import DTYPES, assert_same, seeds, values

EXACT = [op.add, op.sub, op.mul, op.truediv, op.floordiv, op.mod, op.lt, op.ge, op.eq]
EXACT += [op.and_, op.xor, op.lshift, op.rshift]
FUNCTIONS = {n: getattr(np, n) for n in cw.__all__ if isinstance(getattr(np, n, None), np.ufunc)}


def numpy_dtype(function, *arguments):
    try:
        return function(*arguments).dtype.name.replace("complex128", "complex64")
    except TypeError:
        return None


def our_dtype(function, *arguments):
    try:
        return function(*(cw.asarray(a) if np.ndim(a) else a for a in arguments)).dtype
    except cw.LaunchError:
        return None


def test_every_operator_has_numpys_dtype():
    arrays = [np.ones(1, dtype) for dtype in DTYPES]
    others = [*arrays, True, 2, 0.5, 1j, np.float64(2), np.int16(2)]
    for function, a, b in itertools.product(EXACT, arrays, others):
        for pair in (a, b), (b, a):
            assert our_dtype(function, *pair) == numpy_dtype(function, *pair), (function, pair)


def test_every_function_has_numpys_dtype():
    for (name, function), dtype in itertools.product(FUNCTIONS.items(), DTYPES[:-1]):
        arguments = [np.ones(1, dtype)] * function.nin
        assert our_dtype(getattr(cw, name), *arguments) == numpy_dtype(function, *arguments), name


@pytest.mark.parametrize("seed", seeds(12))
def test_random_formulas_give_numpys_values(seed):
    rng = np.random.default_rng(seed)
    dtypes = [d for d in DTYPES[:-1] if d != np.uint64]
    eager = [values(rng, 300, dtypes[i], True) for i in rng.integers(len(dtypes), size=3)]
    lazy = [cw.asarray(array) for array in eager]
    while len(eager) < 8:
        function, other = EXACT[rng.integers(len(EXACT))], rng.integers(len(eager) + 1)
        pick = lambda items, k=other: (items[-1], [*items, 3][k])  # noqa: E731
        if numpy_dtype(function, *pick(eager)):
            eager.append(function(*pick(eager)))
            lazy.append(function(*pick(lazy)))
    assert_same(np.asarray(lazy[-1].eval()), eager[-1])


def test_functions_of_floats(rng):
    x = np.abs(values(rng, (4, 50), "f4")) + 1
    y = values(rng, 50, "f4", special=True)

    def formula(m, x, y):
        size = m.hypot(1 / m.sqrt(x), m.log1p(x) ** 2) + 2**x + m.abs(m.sign(y))
        return m.where(m.isnan(y), 0.5, m.clip(size, 3, x * x) + m.maximum(y, 0))

    assert_same(formula(cw, x, y).eval(), formula(np, x, y), ulps=8)


def test_functions_of_integers(rng):
    a = values(rng, 300, "i2", special=True)

    def formula(m, a):
        return a**3 + m.sign(a) * m.floor(a) - abs(-a) + ~a + ~(a > 70_000) + m.square(a)

    assert_same(np.asarray(formula(cw, cw.asarray(a))), formula(np, a))


def test_long_chains_and_shared_steps_stay_cheap():
    x = np.arange(5, dtype="i8")
    doubled = chain = cw.asarray(x)
    for _ in range(60):
        doubled = doubled + doubled
    assert doubled.tolist() == (x * 2**60).tolist()
    for _ in range(30_000):
        chain = chain + 1
    assert chain.sum().tolist() == 150_010
    assert sum(cw.asarray(x * k) for k in range(60)).tolist() == (x * 1770).tolist()


def test_arrays_are_kept_and_read_at_each_eval():
    x = np.float32([1, 2])
    twice = cw.asarray(x) * 2
    x[0] = 5
    del x
    gc.collect()
    assert twice.eval().tolist() == [10, 4]


def test_results_are_of_the_first_arrays_kind():
    x = np.float32([1, 4])
    for first in [x, mx.array(x), cw.asarray(x)]:
        result = (2 * cw.sqrt(first) + x).eval()
        assert (type(result), result.tolist()) == (type(first), [3, 8])


def test_in_place_operators_write_at_once():
    x = np.float32([1, 2])
    v = cw.asarray(x)
    v *= 2
    x += v * 2
    assert (type(x), x.tolist(), v.tolist()) == (np.ndarray, [6, 12], [6, 12])


def test_reductions_and_truth():
    v = cw.asarray(np.float32([[1, 2], [3, 4]]))
    assert (v * 2).sum(axis=1).tolist() == [6, 14]
    assert float(v.max()) == 4
    assert not (v > 1).all()
    with pytest.raises(ValueError, match=r"use any\(\) or all\(\)"):
        bool(v > 1)


def test_asarray_shares_any_layout_and_keeps_it_read_only():
    x = np.arange(6, dtype="f4").reshape(2, 3).T[::-1]
    x.flags.writeable = False
    v = cw.asarray(x)
    for view in np.asarray(v), np.from_dlpack(v):
        assert (np.shares_memory(view, x), view.flags.writeable) == (True, False)
        assert_same(view, x)
    assert pickle.loads(pickle.dumps(v)).tolist() == v.tolist() == x.tolist()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda v: v + np.ones(4), r"add: the shapes \(3,\) and \(4,\) do not broadcast"),
        (lambda v: v + 300, "int8 cannot hold the number 300"),
        (lambda v: v**-1, "no negative power"),
        (lambda v: v / 2 & 1, "bitwise_and does not take float64"),
        (lambda v: cw.hypot(v), "hypot takes 2 arguments, but got 1"),
        (lambda _: cw.sqrt("four"), "expects an array"),
    ],
)
def test_a_wrong_step_is_refused_as_it_is_built(formula, message):
    with pytest.raises(cw.LaunchError, match=message):
        formula(cw.asarray(np.ones(3, "i1")))
