"""Kernels inside `mx.compile`, and compiled functions without them."""

import gc
import inspect
import io
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import crosswarp as cw
import mlx.core as mx
import pytest

from tests.mlx.support import double, elementwise, square


def graph_of(array):
    text = io.StringIO()
    mx.export_to_dot(text, array)
    return text.getvalue()


@pytest.mark.parametrize("inner", [square, mx.square], ids=["kernel", "no_kernel"])
def test_the_body_runs_once_a_shape_and_is_fused(inner):
    traced = []

    @mx.compile
    def function(x):
        traced.append(x.shape)
        return mx.abs(inner(x + 1) * 2 - 10)

    results = [function(mx.array(x)) for x in ([1.0, 2.0], [3.0, 0.0], [4.0], [5.0])]
    assert "Compiled" in graph_of(results[0])
    assert [result.tolist() for result in results] == [[2, 8], [22, 8], [40], [62]]
    assert traced == [(2,), (1,)]


def test_kernels_feed_each_other_and_share_their_inputs(dtype):
    plus_and_minus = elementwise("a[i] = x[i] + 1; b[i] = x[i] - 1;", outputs=["a", "b"])

    @mx.compile
    def function(x, *, scale):
        t = x * scale
        a, b = plus_and_minus(t)
        return {"sum": double(square(t) + t) + t, "pair": (a, b), "twins": [square(a), double(a)]}

    for x in (1, 2):
        result, t = function(mx.full(3, x, dtype), scale=2), 2 * x
        assert result["sum"].tolist() == [2 * (t * t + t) + t] * 3
        assert [y[0].item() for y in result["pair"]] == [t + 1, t - 1]
        assert [y[0].item() for y in result["twins"]] == [(t + 1) ** 2, 2 * (t + 1)]


def test_an_unused_kernel_does_not_disturb_the_others():
    @mx.compile
    def function(x):
        t = x * 2 + 1
        square(t)
        return t + double(x)

    assert function(mx.array([1.0, 2.0])).tolist() == [5, 9]


@pytest.mark.parametrize("shape", [(), (1,), (0, 3)])
def test_tiny_outputs(shape):
    kernel = mx.fast.metal_kernel("first", ["x"], ["out"], "out[0] = x[0];")

    @mx.compile
    def function(x):
        size = 0 if 0 in shape else 1
        (y,) = kernel(
            inputs=[x],
            output_shapes=[shape],
            output_dtypes=[x.dtype],
            grid=(size, 1, 1),
            threadgroup=(1, 1, 1),
        )
        return y * 2 + 0

    results = [function(mx.array([value, 0.0])) for value in (3.0, 4.0)]
    assert [y.tolist() for y in results] == [mx.full(shape, v).tolist() for v in (6, 8)]


def test_updates_in_place_do_not_reach_back_to_the_kernel():
    @mx.compile
    def function(x):
        t = x + 1
        y = square(t)
        t += 10
        y[0] = -1
        return y + t

    assert function(mx.array([1.0, 2.0])).tolist() == [11, 22]


def test_captured_state_is_read_and_written_once_a_call():
    state = {"total": mx.array([1.0, 1.0])}

    @partial(mx.compile, inputs=state, outputs=state)
    def step(x):
        state["total"] = state["total"] + x
        state["total"] = double(state["total"])

    for _ in range(3):
        assert step(mx.array([1.0, 0.0])) is None
    assert state["total"].tolist() == [22, 8]


def test_random_state_advances_as_without_compiling():
    def draw():
        return double(mx.random.uniform(shape=(4,)))

    expected = [(2 * mx.random.uniform(shape=(4,))).tolist() for _ in range(3)]
    mx.random.seed(0)
    compiled = mx.compile(draw, inputs=mx.random.state, outputs=mx.random.state)
    assert [compiled().tolist() for _ in range(3)] == expected


def test_compiled_functions_nest_and_take_constants():
    inner = mx.compile(lambda x: square(x) + 1)
    outer = mx.compile(lambda x: inner(inner(x)) + inner(mx.array([3.0])) + square(mx.array([2.0])))
    assert [outer(mx.array([x])).item() for x in (1.0, 2.0)] == [19, 40]


def test_compilation_can_be_switched_off(uncompiled):
    assert mx.compile(lambda x: square(x).item())(mx.array([3.0])) == 9


def test_threads_share_a_compiled_function():
    function = mx.compile(lambda x: square(x) + x)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: function(mx.full(64, n)).tolist(), range(40))
    assert list(results) == [[n * n + n] * 64 for n in range(40)]


def test_shapeless_takes_no_kernel_as_on_a_mac():
    with pytest.raises(ValueError, match="cannot infer output shapes"):
        mx.compile(square, shapeless=True)(mx.ones(3))


def test_shapeless_without_a_kernel_traces_once():
    traced = []
    function = mx.compile(lambda x: traced.append(1) or x + 1, shapeless=True)
    assert [square(function(mx.ones(n))).tolist() for n in (1, 2)] == [[4], [4, 4]]
    assert traced == [1]


def test_a_kernels_error_comes_at_every_call():
    function = mx.compile(elementwise("out[i] = missing;"))
    for _ in range(2):
        with pytest.raises(cw.CompileError, match="missing"):
            function(mx.ones(3))


def test_a_compiled_function_looks_like_mlxs():
    traced = []

    def scale(x, self=2):
        """Scales."""
        traced.append(1)
        return x * self

    class Holder:
        function = mx.compile(scale)

    assert Holder().function(mx.array(1), self=3).item() == 3
    assert mx.compile(scale)(mx.array(2), self=3).item() == 6
    assert traced == [1]
    assert (Holder.function.__name__, Holder.function.__doc__) == ("scale", "Scales.")
    assert inspect.signature(Holder.function) == inspect.signature(scale)
    with pytest.raises(TypeError):
        mx.compile(3)


def test_a_compiled_method_does_not_keep_its_object_alive():
    class Model:
        def __init__(self):
            self.step = mx.compile(self.forward)

        def forward(self, x):
            return square(x)

    model = Model()
    model.step(mx.ones(2))
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


def test_export_records_the_metal_kernel():
    events = []
    mx.export_function(events.append, lambda x: square(x, stream=mx.gpu), mx.ones(4))
    assert "CustomKernel" in [event.get("name") for event in events]


def test_export_refuses_a_compiled_kernel_and_records_no_blank():
    for function in (
        mx.compile(square),
        lambda x: mx.vmap(lambda y: y + square(x))(mx.ones((2, 4))),
    ):
        with pytest.raises(ValueError, match="being exported"):
            mx.export_function(lambda _: None, function, mx.ones(4))
