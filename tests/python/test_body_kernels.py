"""metal_kernel, and its calls."""

import crosswarp as cw
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.python.kernels import copied, copied_scalar


def test_templates_header_layout_and_two_outputs(capfd):
    body = cw.metal_kernel(
        name="both",
        input_names=["a"],
        output_names=["e", "total"],
        header="template <class T> T twice(T x) { return 2 * x; }",
        source="""
            uint i = thread_position_in_grid.x;
            T x = a[elem_to_loc(i, a_shape, a_strides, a_ndim)];
            atomic_store_explicit(e + i, metal::exp(DOUBLE ? twice(x) : x), memory_order_relaxed);
            atomic_fetch_add_explicit(total, N, memory_order_relaxed);""",
        ensure_row_contiguous=False,
        atomic_outputs=True,
        compile_options={"math_mode": "safe"},
    )
    a = np.linspace(-1, 1, 60, dtype=np.float32).reshape(6, 10)[::-1, ::2]
    e, total = body(
        inputs=(a,),
        template=[("T", a.dtype), ("DOUBLE", np.True_), ("N", np.int64(3))],
        grid=(a.size, 1, 1),
        threadgroup=(256, 1, 1),
        output_shapes=[a.shape, [1]],
        output_dtypes=[np.float32, "int32"],
        init_value=5,
        verbose=True,
        stream=None,
        device="cpu",
    )
    assert_allclose(e, np.exp(2 * a.astype(np.float64)), rtol=1e-6)
    assert_array_equal(total, [5 + 3 * a.size])
    assert "Generated source code for `both`" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, "bool"),
        (-3, "int32"),
        (2**40, "int64"),
        (0.1, "float32"),
        (1 + 2j, "complex64"),
        (np.float16(0.1), "float16"),
    ],
)
def test_numbers_get_mlxs_dtypes(value, dtype):
    out, size = copied_scalar(value, dtype)
    assert (out.tolist(), size.tolist()) == (np.array(value, dtype), np.dtype(dtype).itemsize)


def test_nested_lists_are_arrays():
    assert copied([[1, 2.5], (True, 4)], (2, 2), "float32").tolist() == [[1, 2.5], [1, 4]]


ENDLESS = []
ENDLESS += [ENDLESS, ENDLESS]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs": []}, "inputs must have 1"),
        ({"inputs": [1, 2]}, "inputs must have 1"),
        ({"inputs": np.ones((1, 8), "f4")}, "inputs expects a list"),
        *(({"inputs": [bad]}, "input 'inp'") for bad in (None, "1", 2**64, [[1], []], ENDLESS)),
        *(
            ({"output_shapes": [bad]}, "'out'")
            for bad in (8, (-1,), (1.5,), (2**62,), (8,) + (1,) * 70)
        ),
        *(({"output_dtypes": [bad]}, "'out'") for bad in (None, "float", np.floating, [])),
        *(({"template": [("T", bad)]}, "'T'") for bad in (1.5, 2**31, "x", None)),
        ({"template": [("a b", 1)]}, "a b"),
        ({"template": ("T", 1)}, "template expects"),
        ({"grid": None}, "grid"),
        ({"threadgroup": (0, 1, 1)}, "threadgroup"),
        ({"init_value": "0"}, "init_value"),
        ({"total_threads": 1}, "no option 'total_threads'"),
        ({"time_limit": "soon"}, "a number of seconds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_call_names_its_fault(changes, message):
    with pytest.raises(cw.LaunchError, match=message):
        copied(np.ones(8, np.float32), **changes)


def test_a_call_needs_its_keywords():
    body = cw.metal_kernel("empty", [], ["out"], "")
    with pytest.raises(cw.LaunchError, match="by name"):
        body([])
    with pytest.raises(cw.LaunchError, match="needs output_shapes="):
        body(inputs=[])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": None}, "name"),
        ({"input_names": "x"}, "input_names"),
        ({"input_names": ["x y"]}, "x y"),
        ({"output_names": [1]}, "output_names"),
        ({"compile_options": {"fast": True}}, "'fast'"),
        ({"compile_options": {"math_mode": "quick"}}, "math_mode"),
    ],
)
def test_a_wrong_definition_names_its_fault(changes, message):
    options = {"name": "k", "input_names": [], "output_names": ["out"], "source": ""}
    with pytest.raises(cw.LaunchError, match=message):
        cw.metal_kernel(**options | changes)
