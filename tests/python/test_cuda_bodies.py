"""`cw.cuda_kernel`, against what `mx.fast.cuda_kernel` promises."""

import pickle

import crosswarp as cw
import numpy as np
import pytest
from numpy.testing import assert_array_equal

INDEX = "auto i = cg::this_grid().thread_rank();\n"


def run(source, x, *, shape=None, dtype=None, make=None, **call):
    kernel = cw.cuda_kernel("test", ["x"], ["y"], source, **make or {})
    shape = np.shape(x) if shape is None else shape
    sizes = {"grid": int(np.prod(shape)), "threadgroup": 32} | call
    again = pickle.loads(pickle.dumps(kernel))
    return again(inputs=[x], output_shapes=[shape], output_dtypes=[dtype or x.dtype], **sizes)[0]


def test_every_dtype_has_mlxs_type():
    types = {
        "bool": "bool",
        "uint8": "uint8_t",
        "int16": "int16_t",
        "uint32": "uint32_t",
        "int64": "int64_t",
        "float16": "__half",
        "bfloat16": "__nv_bfloat16",
        "float64": "double",
        "complex64": "complex64_t",
    }
    names = [f"to_{dtype}" for dtype in types]
    body = "".join(
        f"{kind}* p{name} = {name}; *p{name} = {kind}(kernel[0] + N * B + sizeof(T));"
        for name, kind in zip(names, types.values(), strict=True)
    ).replace("sizeof(T)", "int(sizeof(T))")
    outputs = cw.cuda_kernel("types", ["kernel"], names, body)(
        inputs=[1.0],
        template=[("T", "float16"), ("N", 4), ("B", True)],
        grid=1,
        threadgroup=1,
        output_shapes=[()] * len(names),
        output_dtypes=list(types),
    )
    assert [output.tolist() for output in outputs] == [True] + [7] * 8


def test_a_view_is_read_through_its_shape_and_strides():
    x = np.arange(120, dtype=np.int32).reshape(4, 5, 6)[::-1, 1::2].transpose(2, 0, 1)[:4]
    body = f"""{INDEX}
        const Shape& shape = x_shape;
        auto [a, b] = elem_to_loc_nd<3>(int64_t(i), shape.data(), x_strides.data(), &x_strides[0]);
        y[i] = x[elem_to_loc(i, x_shape.data(), x_strides.data(), x_ndim)] + x[a] + x[b]
               + x[elem_to_loc_nd<3, int>(i, shape.data(), x_strides.data())] + shape[2];"""
    assert_array_equal(run(body, x, make={"ensure_row_contiguous": False}), 4 * x + 2)
    with pytest.raises(cw.LaunchError, match="at most 10 axes, but 'x' has 11"):
        run(body, np.zeros((1,) * 11, np.int32))


def test_mlxs_helpers_are_in_scope():
    body = """
        auto v = load_vector<4>(x, threadIdx.x, 6, Limits<float>::min());
        for (int k = 0; k < 4; ++k) v[k] = fmaxf(v[k], Limits<int8_t>::min()) * WARP_SIZE;
        store_vector<4>(y, threadIdx.x, v, 7);"""
    y = run(body, np.arange(7, dtype=np.float32)[1:], shape=(8,), grid=2, init_value=-1)
    assert y.tolist() == [32, 64, 96, 128, 160, 192, -4096, -1]


def test_complex_numbers_have_arithmetic():
    x = np.array([1 + 2j, -3 + 4j], np.complex64)
    body = f"{INDEX} y[i] = x[i] * conj(x[1 - i]) / complex64_t(0, 2) - 2.0f * x[i].imag();"
    assert_array_equal(run(body, x), x * x[::-1].conj() / 2j - 2 * x.imag)


@pytest.mark.parametrize(("grid", "expected"), [(70, [3, 32, 96]), (5, [1, 5, 5])])
def test_whole_blocks_cover_the_grid(grid, expected):
    body = "y[0] = gridDim.x; y[1] = blockDim.x; atomicAdd(y + 2, x[0]);"
    assert run(body, 1, shape=(3,), dtype="int32", grid=grid, init_value=0).tolist() == expected


def test_a_body_has_shared_memory_and_its_headers_variables():
    body = """extern __shared__ float staged[];
        staged[threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        y[threadIdx.x] = staged[3 - threadIdx.x] * factor(threadIdx.x);"""
    x = np.arange(4, dtype=np.float32)
    header = {
        "header": "__constant__ int two[] = {1, 10}; int factor(int i) { return two[i % 2]; }"
    }
    assert run(body, x, make=header | {"shared_memory": 16}).tolist() == [3, 20, 1, 0]
    with pytest.raises(cw.KernelFault, match="shared_memory is 0"):
        run(body, x, make=header)
    for size, message in [(1 << 30, "may take"), (-1, "negative"), (1.5, "an integer")]:
        with pytest.raises(cw.LaunchError, match=message):
            run(body, x, make=header | {"shared_memory": size})


def test_errors_point_into_the_users_text():
    with pytest.raises(cw.CompileError, match=r"(?s)^<body of test>:2:\d+: .*'x' is 0-d"):
        run("\n*y = x_shape[0];", 1, dtype="int32")
    with pytest.raises(cw.CompileError, match=r"^<header of test>:1:"):
        run("*y = f();", 1, dtype="int32", make={"header": "int f() { return nothing; } int"})
    with pytest.raises(cw.LaunchError, match="'x' is repeated"):
        run("", 1, dtype="int32", template=[("x", 1)])
