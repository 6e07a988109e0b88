"""A kernel takes MLX's arguments, whether it runs at once or after a trace."""

import crosswarp as cw
import mlx.core as mx
import numpy as np
import pytest

from tests.mlx.support import elementwise, square

pytestmark = pytest.mark.parametrize("outer", [lambda f: f, mx.compile], ids=["plain", "compiled"])
SIZES = {"grid": (3, 1, 1), "threadgroup": (3, 1, 1)}
START = "uint i = thread_position_in_grid.x;"


def test_numbers_and_numpy_arrays_are_inputs(outer):
    source = START + "out[i] = flag ? x[i] * scale + table[i] + N : 0;"
    kernel = mx.fast.metal_kernel("mixed", ["x", "scale", "flag", "table"], ["out"], source)

    def function(x):
        template = [["N", 100]]
        outputs = kernel(
            inputs=[x, 0.5, True, np.array([10, 20, 30], np.int16)],
            output_shapes=[[4]],
            output_dtypes=[mx.float32],
            template=template,
            init_value=-1,
            **SIZES,
        )
        template[0][1] = 0
        return outputs

    (y,) = outer(function)(mx.array([2.0, 4.0, 6.0]))
    assert y.tolist() == [111, 122, 133, -1]


def test_a_kernel_without_inputs_gives_mlx_arrays(outer):
    kernel = mx.fast.metal_kernel("iota", [], ["out"], START + "out[i] = i;")

    def function(x):
        return x + kernel(inputs=[], output_shapes=[(3,)], output_dtypes=[mx.int32], **SIZES)[0]

    assert outer(function)(mx.array(1)).tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["bool_", "int8", "uint16", "int64", "bfloat16", "complex64"])
def test_outputs_have_their_dtype(outer, name):
    x = mx.array([[0, 1], [2, 3]]).astype(getattr(mx, name))
    y = outer(elementwise("out[i] = x[3 - i];"))(x)
    assert (y.dtype, y.tolist()) == (x.dtype, x[::-1, ::-1].tolist())


def test_wrong_arguments_are_named(outer):
    kernel = mx.fast.metal_kernel("nothing", ["x"], ["out"], "")
    right = {"output_shapes": [(3,)], "output_dtypes": [mx.float32], **SIZES}
    for name, value in [
        ("output_dtypes", []),
        ("threadgroup", (-1, 1, 1)),
        ("template", [("T", "")]),
    ]:
        function = outer(lambda x, wrong={name: value}: kernel(inputs=[x], **right | wrong))
        with pytest.raises(cw.LaunchError, match=name):
            function(mx.ones(3))
    with pytest.raises(TypeError, match="treadgroup"):
        outer(lambda x: square(x, treadgroup=1))(mx.ones(3))


@pytest.mark.parametrize("mode", ["safe", "relaxed", "fast"])
def test_the_math_mode_reaches_the_source(outer, mode):
    source = "#ifdef __FAST_MATH__\nout[i] = 1;\n#else\nout[i] = 0;\n#endif"
    kernel = elementwise(source, compile_options={"math_mode": mode})
    assert outer(kernel)(mx.ones(1)).item() == (mode == "fast")
