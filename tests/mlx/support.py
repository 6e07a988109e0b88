"""Small kernels, and comparisons with references."""

import mlx.core as mx
import numpy as np

TOLERANCES = {mx.float32: 2e-5, mx.float16: 3e-3, mx.bfloat16: 2e-2}


def to_numpy(array):
    return np.array(array.astype(mx.float32), np.float64) if isinstance(array, mx.array) else array


def assert_close(actual, expected, dtype=mx.float32):
    """Within a few roundings of `dtype`, at the size of the largest expected value."""
    actual, expected = to_numpy(actual), to_numpy(expected)
    assert actual.shape == expected.shape
    assert np.isfinite(expected).all()
    bound = TOLERANCES[dtype] * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound)


def normal(*shape, dtype=mx.float32, scale=1.0):
    return (mx.random.normal(shape) * scale).astype(dtype)


def widened(arrays):
    return [array.astype(mx.float32) for array in arrays]


def elementwise(statement, outputs=("out",), name="elementwise", **options):
    """A function of `x` that runs the statement for each index `i`."""
    kernel = mx.fast.metal_kernel(
        name=name,
        input_names=["x"],
        output_names=list(outputs),
        source=f"uint i = thread_position_in_grid.x;\n{statement}",
        **options,
    )

    def call(x, dtype=None, **launch):
        results = kernel(
            inputs=[x],
            output_shapes=[x.shape] * len(outputs),
            output_dtypes=[dtype or x.dtype] * len(outputs),
            grid=(x.size, 1, 1),
            threadgroup=(32, 1, 1),
            **launch,
        )
        return results[0] if len(outputs) == 1 else results

    return call


square = elementwise("out[i] = x[i] * x[i];")
double = elementwise("out[i] = x[i] + x[i];")


@mx.custom_function
def differentiable_square(x):
    return square(x)


@differentiable_square.vjp
def _(x, cotangent, output):
    return double(x) * cotangent


@differentiable_square.jvp
def _(x, tangent):
    return double(x) * tangent


@differentiable_square.vmap
def _(x, axis):
    return differentiable_square(x), axis
