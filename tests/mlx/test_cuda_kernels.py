"""`mx.fast.cuda_kernel` under the patch."""

import mlx.core as mx
import pytest

from tests.python.kernels import run_python

kernel = mx.fast.cuda_kernel(
    name="shift",
    input_names=["x", "by"],
    output_names=["out"],
    source="""
        auto i = cooperative_groups::this_grid().thread_rank();
        if (i < x_shape[0]) out[i] = static_cast<T>(float(x[i]) + by[0]);
        if (i == 0) printf("%d threads\\n", blockDim.x);
    """,
)


def shift(x):
    sizes = {"grid": (x.size, 1, 1), "threadgroup": (2, 1, 1), "stream": mx.gpu}
    outputs = {"output_shapes": [x.shape], "output_dtypes": [x.dtype]}
    return kernel(inputs=[x, 0.5], template=[("T", x.dtype)], **outputs, **sizes)[0]


def test_a_cuda_kernel_runs_and_prints_also_when_compiled(capsys):
    x = mx.array([1, 2, 3], mx.bfloat16)
    assert shift(x).tolist() == [1.5, 2.5, 3.5]
    assert mx.compile(lambda x: shift(shift(x)))(x).tolist() == [2, 3, 4]
    assert capsys.readouterr().out == "2 threads\n" * 3


@pytest.mark.parametrize(
    ("choice", "shown"),
    [
        ("", "True True"),
        ("metal", "True False"),
        ("cuda", "False True"),
        ("both", "CROSSWARP_MLX_GPU must be metal or cuda, but is 'both'"),
    ],
)
def test_the_gates_that_open_can_be_chosen(choice, shown):
    script = """
        import crosswarp.mlx, mlx.core as mx
        try:
            crosswarp.mlx.install()
            print(mx.metal.is_available(), mx.cuda.is_available())
        except cw.LaunchError as error:
            print(error)
    """
    assert run_python(script, CROSSWARP_MLX_GPU=choice) == shown
