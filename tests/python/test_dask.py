"""The array operations on Dask arrays, against NumPy."""

import subprocess
import sys
from pathlib import Path

import crosswarp as cw
import dask
import dask.array as da
import numpy as np
import pytest
from dask.base import tokenize
from numpy.testing import assert_array_equal

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 9, (11, 13)).astype(np.float32)
CHUNKS = ((4, 1, 0, 6), (5, 7, 1))
LAZY = da.from_array(IMAGE, CHUNKS)
PADS = {"clamp": "edge", "zero": "constant", "wrap": "wrap", "mirror": "reflect"}


@pytest.fixture(autouse=True)
def _one_task_at_a_time():
    with dask.config.set(scheduler="synchronous"):
        yield


def check(lazy, expected):
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(lazy.compute(), expected, strict=True)


def test_dask_is_not_imported_for_other_arrays():
    script = "import sys, crosswarp as cw; cw.gather(cw.asarray([1]), [0]); print(*sys.modules)"
    folder = Path(cw.__file__).parents[1]
    modules = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=folder).split()
    assert "crosswarp" in modules
    assert "dask" not in modules


def test_map_broadcasts_any_mix_of_arrays_and_chunks():
    column = da.from_array(IMAGE[:, :1], 3)
    lazy = cw.map("a * k + row - column", a=LAZY, k=2, row=IMAGE[0], column=column)
    check(lazy, IMAGE * 2 + IMAGE[0] - IMAGE[:, :1])
    assert_array_equal(cw.map("-a", a=LAZY[LAZY > 4]).compute(), -IMAGE[IMAGE > 4])


@pytest.mark.parametrize(
    "reduction", ["sum", "prod", "min", "max", "argmin", "argmax", "any", "all"]
)
def test_reductions_cross_chunks(reduction):
    x = RNG.integers(0, 3, (11, 13)).astype(np.float32)
    x[[2, 9], [12, 3]] = np.nan
    lazy = da.from_array(x, ((1,) * 5 + (0, 6), (5, 7, 1)))
    for axis, keepdims in [(None, False), (0, True), (-1, False)]:
        expected = getattr(np, reduction)(x, axis, keepdims=keepdims)
        check(cw.map_reduce("x", reduction, axis=axis, keepdims=keepdims, x=lazy), expected)


def test_halves_are_summed_as_floats_and_empty_input_is_numpys():
    halves = da.from_array(np.repeat(np.float16([60000, -60000, 1]), 4), 4)
    check(cw.map_reduce("x", "sum", x=halves), np.float16(4))
    check(cw.map_reduce("x", "sum", axis=0, x=LAZY[:0]), np.zeros(13, np.float32))
    with pytest.raises(cw.LaunchError):
        cw.map_reduce("x", "min", x=LAZY[:0])


@pytest.mark.parametrize("edge", PADS)
def test_index_map_has_the_whole_arrays_indices_and_edges(edge):
    text = "img(y - r, x + 1) + 10 * img(y + 1, x - r) + 100 * y + img.shape(1) * x + row"
    for r in (2, 30):
        padded = np.pad(IMAGE, r, PADS[edge])
        y, x = np.indices(IMAGE.shape)
        expected = padded[y, x + r + 1] + 10 * padded[y + r + 1, x] + 100 * y + 13 * x + IMAGE[0]
        lazy = cw.index_map(text, indices="y x", edge=edge, img=LAZY, r=r, row=IMAGE[0])
        check(lazy, expected.astype(np.float32))


def test_index_map_of_another_shape():
    check(cw.index_map("a(j, i)", shape=(13, 11), a=LAZY), IMAGE.T)


def test_reads_that_the_text_does_not_show_take_an_overlap_or_the_whole_array():
    text = "float sum = 0; for (int d = -2; d <= 2; ++d) sum += a(i, j + d); return sum;"
    expected = sum(np.roll(IMAGE, d, 1) for d in range(-2, 3))
    check(cw.index_map(text, edge="wrap", a=LAZY), expected)
    check(cw.index_map(text, edge="wrap", a=LAZY, overlap=(0, 2)), expected)
    with pytest.raises(cw.KernelFault, match="larger overlap"):
        cw.index_map(text, edge="wrap", a=LAZY, overlap=1).compute()
    huge = da.zeros((2**15, 2**15), np.float32, chunks=2**12)
    with pytest.raises(cw.LaunchError, match=r"'a'.*overlap="):
        cw.index_map(text, edge="wrap", a=huge)
    with pytest.raises(cw.LaunchError, match=r"'a'.*far apart"):
        cw.index_map("a(j, i) - a(0, 0)", a=huge)


@pytest.mark.parametrize(("name", "ufunc"), [("add", np.add), ("min", np.minimum)])
def test_scatter_and_gather_cross_chunks(name, ufunc):
    scatter = getattr(cw, f"scatter_{name}")
    refs = RNG.integers(-11, 11, (6, 7), np.int32)
    x = RNG.integers(-5, 5, (6, 7, 13)).astype(np.float32)
    lazy_refs = da.from_array(refs, (1, 4))
    for y, indices, values in [
        (LAZY, lazy_refs, da.from_array(x, (4, 3, 6))),
        (LAZY, cw.ScatterPlan(refs, 11), x[0, 0]),
        (IMAGE.copy(), lazy_refs, 3),
    ]:
        expected = IMAGE.copy()
        ufunc.at(expected, refs, np.asarray(values))
        check(scatter(y, indices, values), expected)
        assert_array_equal(y, IMAGE)
        check(cw.gather(y, indices), IMAGE[refs])


def test_an_index_out_of_range_is_named_by_its_place_in_the_whole():
    refs = da.from_array(np.array([0, 1, 2, 3, 11]), 2)
    for lazy in (cw.scatter_add(LAZY, refs, 1), cw.gather(IMAGE, refs)):
        with pytest.raises(cw.LaunchError, match=r"refs\[4\] is 11, but with 11 bins"):
            lazy.compute()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cw.map("-a", a=LAZY, out=IMAGE), "no out="),
        (lambda: cw.map("a + b", a=LAZY, b=IMAGE.T), r"'a' has shape \(11, 13\) and 'b'"),
        (lambda: cw.map("a + nothing", a=LAZY), "nothing"),
        (lambda: cw.map_reduce("x", "sum", x=LAZY[LAZY > 0]), "compute_chunk_sizes"),
        (lambda: cw.index_map("a(j, i)", a=LAZY, overlap=-1), "overlap expects"),
        (lambda: cw.scatter_add(LAZY, [0, 1], IMAGE), r"x has shape \(11, 13\)"),
        (lambda: cw.gather(LAZY, LAZY), "refs must hold integers"),
    ],
)
def test_a_wrong_call_fails_at_once(call, message):
    with pytest.raises(cw.Error, match=message):
        call()


def test_equal_work_has_equal_tokens():
    def kernels(value):
        source = f"kernel void k(device int* y) {{ y[0] = {value}; }}"
        return cw.compile(source)["k"], cw.metal_kernel("k", ["x"], ["y"], f"y[0] = {value};")

    def names(value):
        return [
            *(tokenize(kernel, ensure_deterministic=True) for kernel in kernels(value)),
            cw.map("a * k", a=LAZY, k=value).name,
            cw.map_reduce("a * k", "max", a=LAZY, k=value).name,
            cw.index_map("a(i + k, j)", a=LAZY, k=value).name,
            cw.scatter_add(LAZY, [0], value).name,
            cw.gather(LAZY, [value]).name,
        ]

    assert names(1) == names(1)
    assert not set(names(1)) & set(names(2))
