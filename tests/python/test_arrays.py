"""NumPy's, MLX's and plain Python's arrays, in and out."""

import array
import ctypes
import gc
import pickle
import sys

import crosswarp as cw
import ml_dtypes
import mlx.core as mx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.python.kernels import DTYPES, copied, copied_scalar, kernel


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def unaligned():
    result = np.zeros(49, np.uint8)[1:].view(np.float32)
    result[:] = floats(12)
    return result


def packed_field():
    records = np.zeros(12, [("tag", "u1"), ("value", "f4")])
    records["value"] = floats(12)
    return records["value"]


LAYOUTS = {
    "plain": lambda: floats(3, 4),
    "strided": lambda: floats(4, 9)[::2, 1::2],
    "reversed": lambda: floats(3, 4)[::-1, ::-1],
    "transposed": lambda: floats(3, 4).T,
    "empty": lambda: floats(0, 3),
    "swapped": lambda: floats(3, 4).astype(np.dtype("f4").newbyteorder())[::-1],
    "unaligned": unaligned,
    "packed field": packed_field,
}


@pytest.mark.parametrize("make", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_read_and_written(make):
    x = make()
    assert_array_equal(copied(x), make())
    kernel("scale")(x, 3, total_threads=x.size)
    assert_array_equal(x, 3 * make())


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_read_only_and_broadcast_arrays_are_read_but_not_written(dtype):
    row = floats(4).astype(dtype)
    repeated = np.lib.stride_tricks.as_strided(row, (3, 4), (0, 4))
    for x in np.frombuffer(row.tobytes(), dtype), np.broadcast_to(row, (3, 4)), repeated:
        assert_array_equal(copied(x), x)
        with pytest.raises(cw.LaunchError, match="parameter 'x'"):
            kernel("scale")(x, 2, total_threads=x.size)
    assert_array_equal(row, floats(4))


def test_a_0_d_array_is_one_element():
    x = np.array(2.5, np.float32)
    kernel("scale")(x, np.array(2, np.float32), total_threads=1)
    out, _ = copied_scalar(x, x.dtype)
    assert (type(out), out.shape, out) == (np.ndarray, (), 5)


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_an_array_that_is_copied_and_passed_twice_is_still_one_buffer(dtype):
    x = unaligned().view(dtype)
    x[:] = floats(12)
    kernel("bump_both")(x, x, total_threads=3)
    assert_array_equal(x, floats(12) + 11)


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_goes_in_and_out(name):
    x = np.array([0, 1, 2, 100] * 3).astype(name)
    assert_array_equal(copied(x[::-1]), x[::-1], strict=True)
    dtype = mx.bool_ if name == "bool" else getattr(mx, name)
    lazy = mx.array([0, 1, 2, 100] * 3).astype(dtype)[::-1]
    out = copied(lazy)
    assert (type(out), out.dtype, out.tolist()) == (mx.array, dtype, x[::-1].tolist())


@pytest.mark.cpu_only("a card works on copies of host arrays")
def test_kernels_use_the_arrays_own_memory():
    source = "out[0] = ulong(inp); out[1] = ulong(out);"
    where = cw.metal_kernel("where", ["inp"], ["out"], source, ensure_row_contiguous=False)
    for x in floats(64)[::-2], mx.arange(64.0)[::-2]:
        (out,) = where(
            inputs=[x], grid=1, threadgroup=1, output_shapes=[(1 << 18,)], output_dtypes=["uint64"]
        )
        assert type(out) is type(x)
        assert out[:2].tolist() == [np.asarray(x).ctypes.data, np.asarray(out).ctypes.data]


def test_large_mlx_results_start_as_init_value():
    out = copied(mx.arange(8.0), (512, 1024), grid=8, init_value=7)
    expected = np.full((512, 1024), 7, np.float32)
    expected[0, :8] = range(8)
    assert_array_equal(np.asarray(out + 0), expected, strict=True)


def test_an_mlx_array_is_changed_in_place():
    x = mx.arange(12.0) * 2
    kernel("bump_both")(x, x, total_threads=3)
    assert_array_equal(np.asarray(x), floats(12) * 2 + 11)


def test_an_mlx_array_that_is_being_traced_is_refused():
    with pytest.raises(cw.LaunchError, match="input 'inp'"):
        mx.compile(copied)(mx.arange(8.0))


def test_results_are_of_the_first_arrays_kind():
    body = cw.metal_kernel("sum", ["n", "a", "b"], ["out"], "out[0] = n + a[0] + b[0];")
    call = {"grid": 1, "threadgroup": 1, "output_shapes": [(1,)], "output_dtypes": [np.float32]}
    for a, b, kind in [
        (np.ones(1, "f4"), mx.ones(1), np.ndarray),
        (mx.ones(1), np.ones(1, "f4"), mx.array),
        ([1.0], mx.ones(1), mx.array),
        ([1.0], [1.0], cw.Array),
        (array.array("f", [1]), np.ones(1, "f4"), cw.Array),
    ]:
        (out,) = body(inputs=[np.float32(2), a, b], **call)
        assert (type(out), out.tolist()) == (kind, [4])


class OnlyDlpack:
    def __init__(self, source):
        self.__dlpack__ = source.__dlpack__


def test_dlpack_and_buffers_are_written_in_place():
    x = floats(8)
    kernel("scale")(OnlyDlpack(x[::-2]), 2, total_threads=4)
    assert x.tolist() == [0, 2, 2, 6, 4, 10, 6, 14]
    x.flags.writeable = False
    with pytest.raises(cw.LaunchError, match=r"'x'.*read-only"):
        kernel("scale")(OnlyDlpack(x), 2, total_threads=4)
    for buffer in array.array("f", [1, 2]), (ctypes.c_float * 2)(1, 2):
        kernel("scale")(buffer, 2, total_threads=2)
        assert list(buffer) == [2, 4]


@pytest.mark.parametrize("name", DTYPES)
def test_our_own_array_goes_to_other_libraries(name):
    expected = np.arange(6).reshape(2, 3).astype(name)
    own = copied(expected.ravel().tolist(), (2, 3), name)
    assert (own.shape, own.dtype, own.ndim, own.size, len(own)) == ((2, 3), name, 2, 6, 2)
    assert_array_equal(np.asarray(own), expected, strict=True)
    assert own.tolist() == mx.from_dlpack(own).tolist() == expected.tolist()
    assert pickle.loads(pickle.dumps(own)).tolist() == copied(own).tolist() == expected.tolist()
    np.asarray(own)[0, 0] = 1
    assert own.tolist()[0][0] == 1


def test_results_outlive_their_makers_and_calls_keep_no_references():
    view = np.from_dlpack(copied([1.0] * 100_000, (100_000,), "float32"))
    gc.collect()
    x = np.zeros(100_000, ">f4")
    before = sys.getrefcount(x), sys.getrefcount(np.dtype("f4"))
    for _ in range(100):
        copied(x)
        kernel("scale")(x, 1, total_threads=1)
    assert sys.getrefcount(x) == before[0]
    assert abs(sys.getrefcount(np.dtype("f4")) - before[1]) < 10
    assert view.sum() == 100_000


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, mx.bfloat16, "bfloat16"], ids=str)
def test_a_dtype_may_come_from_any_library(dtype):
    x = floats(8).astype(ml_dtypes.bfloat16)
    assert_array_equal(copied(x, dtype=dtype), x, strict=True)


@pytest.mark.parametrize("dtype", ["c16", "O", "U2", "M8[s]", "g", "V4", ml_dtypes.float8_e5m2])
def test_a_dtype_that_kernels_lack_is_refused(dtype):
    with pytest.raises(cw.LaunchError, match="input 'inp': kernels have no dtype"):
        copied(np.zeros(4, dtype), dtype="float32")
