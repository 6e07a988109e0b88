"""What went wrong for MLX's users on a Mac."""

import crosswarp as cw
import mlx.core as mx
import pytest

from tests.mlx.support import elementwise, square


def test_two_kernels_with_one_name_keep_their_own_code():
    x = mx.array([1.0, 2.0])
    bodies = [elementwise(f"out[i] = x[i] + {n};", name="same") for n in (1, 2)]
    headers = [
        elementwise("out[i] = x[i] + N;", name="same", header=f"constant int N = {n};")
        for n in (3, 4)
    ]
    assert [kernel(x).tolist() for kernel in bodies + headers] == [[2, 3], [3, 4], [4, 5], [5, 6]]


def test_one_kernel_takes_several_dtypes_in_one_graph():
    dtypes = [mx.float32, mx.float16, mx.bfloat16, mx.int32, mx.float32]
    results = [square(mx.arange(10).astype(dtype)) for dtype in dtypes]
    assert [y.dtype for y in results] == dtypes
    assert mx.stack(results).tolist() == [[n * n for n in range(10)]] * len(dtypes)


def test_a_compile_error_gives_the_line_of_the_body_or_the_header():
    with pytest.raises(cw.CompileError, match=r"<body of elementwise>:3:10: error: .*'missing'"):
        elementwise("\nout[i] = missing;")(mx.ones(2))
    with pytest.raises(cw.CompileError, match=r"header.*:2:18: error: .*'absent'"):
        elementwise("out[i] = f();", header="\nint f() { return absent; }")(mx.ones(2))


def test_indexing_a_0d_input_is_explained():
    with pytest.raises(cw.CompileError, match=r"0-d.*reference"):
        elementwise("out[i] = x[0];")(mx.array(1.0))


def test_a_float_is_assigned_to_a_bfloat_output():
    y = elementwise("out[i] = x[i] * 0.5f;")(mx.array([3.0, 5.0]), dtype=mx.bfloat16)
    assert (y.dtype, y.tolist()) == (mx.bfloat16, [1.5, 2.5])


@pytest.mark.parametrize("transform", [lambda f: f, mx.compile], ids=["plain", "compiled"])
def test_reversed_and_broadcast_views(transform):
    strided = elementwise(
        "out[i] = x[elem_to_loc(i, x_shape, x_strides, x_ndim)];", ensure_row_contiguous=False
    )
    x = mx.arange(24.0).reshape(4, 6)
    for view in (x[::-1], x[:, ::-2], x[::-1, ::-1].T, mx.broadcast_to(x[1], (3, 6))):
        assert transform(strided)(view).tolist() == view.tolist()
        assert transform(square)(view).tolist() == (view * view).tolist()
