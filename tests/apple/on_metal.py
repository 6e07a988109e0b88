"""Run by test_metal_device.py, where there is a device `metal`."""

import crosswarp as cw
import numpy as np
import pytest

from tests.ops.arrays import assert_same, values

# Before the tests' fixtures hide the GPU.
assert cw.devices()[0].name == "metal"


def on_metal(array):
    return cw.to_device(array, "metal")


def check(result, expected):
    assert result.device == "metal"
    assert_same(np.asarray(result), expected)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(3, 1300), (700, 3)])
def test_maps_and_reductions(rng, shape):
    a, b = values(rng, shape, "i4").astype("f4"), values(rng, shape[1], "i4").astype("f4")
    x = on_metal(a)
    check((x - on_metal(b)).eval(), a - b)
    check(cw.index_map("x(i, j + 1)", edge="wrap", x=x), np.roll(a, -1, 1))
    for axis in (None, 0):
        check(cw.map_reduce("x", "sum", axis=axis, x=x), a.sum(axis))


def test_operations_on_wide_and_complex_numbers(rng):
    wide = rng.integers(-(2**50), 2**50, 3000)
    check(on_metal(wide).argmax(), wide.argmax())
    z = (rng.integers(-9, 9, 100) + 1j * rng.integers(-9, 9, 100)).astype("c8")
    check(cw.map("z * z", z=on_metal(z)), z * z)


def test_host_arrays_keep_what_lies_between_their_elements():
    host = np.arange(200_000, dtype="f4")
    expected = host.copy()
    expected[::2] = expected[-1::-2] + 1
    cw.map("x + 1", x=host[-1::-2], out=host[::2], device="metal")
    assert_same(host, expected)


@pytest.mark.parametrize(("dtype", "bins"), [("f4", 10), ("i4", 50_000), ("i8", 10)])
def test_scatter_and_gather(rng, dtype, bins):
    refs, x = rng.integers(0, bins, 20_000), rng.integers(-9, 9, 20_000).astype(dtype)
    expected = np.bincount(refs, x, bins).astype(dtype)
    totals = cw.scatter_add(on_metal(np.zeros(bins, dtype)), on_metal(refs), on_metal(x))
    check(totals, expected)
    check(cw.gather(totals, on_metal(refs)), expected[refs])


def test_images(rng):
    pixels = rng.integers(0, 256, (40, 70, 3), "u1")
    out = np.zeros_like(pixels)
    cw.image.process(pixels, out, "at(1, 0)", radius=1, edge="clamp", device="metal")
    assert_same(out, pixels[:, np.minimum(np.arange(70) + 1, 69)])


def test_a_body_reads_a_reversed_view():
    kernel = cw.metal_kernel(
        name="strided",
        input_names=["x"],
        output_names=["out"],
        source="uint i = thread_position_in_grid.x;"
        "out[i] = T(x[elem_to_loc(i, x_shape, x_strides, x_ndim)]);",
        ensure_row_contiguous=False,
    )
    x = np.arange(24, dtype="i4").reshape(4, 6)[::-1, ::2]
    (out,) = kernel(
        inputs=[x],
        template=[("T", np.float16)],
        grid=(x.size, 1, 1),
        threadgroup=(8, 1, 1),
        output_shapes=[x.shape],
        output_dtypes=[np.float16],
        device="metal",
    )
    assert_same(out, x.astype("f2"))


def test_dlpack_waits_and_shares_the_memory():
    twice = cw.compile(
        "kernel void k(device int* x, uint i [[thread_position_in_grid]]) { x[i] *= 2; }"
    )["k"]
    x = on_metal(np.arange(3, dtype="i4"))
    twice(x, total_threads=3)
    view = np.from_dlpack(x)
    assert view.tolist() == [0, 2, 4]
    twice(x, total_threads=3)
    cw.synchronize()
    assert view.tolist() == x.tolist() == [0, 4, 8]
