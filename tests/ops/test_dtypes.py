"""An expression's dtype and values are those of the same formula in NumPy."""

import math

import crosswarp as cw
import numpy as np
import pytest

from tests.ops.arrays import BFLOAT16, DTYPES, assert_same, seeds, values

NUMPY = vars(np) | {"min": np.fmin, "pow": np.power}


def check(rng, text, formula=None, special=True, ulps=0, **kinds):
    """A kind is a dtype's name, or else the operand itself."""
    operands = {
        name: values(rng, 200, kind, special) if isinstance(kind, str | np.dtype) else kind
        for name, kind in kinds.items()
    }
    assert_same(cw.map(text, operands), eval(formula or text, NUMPY, operands), ulps)


@pytest.mark.parametrize("seed", seeds(8))
def test_arrays_promote_as_in_numpy(seed):
    rng = np.random.default_rng(seed)
    a, b = (DTYPES[i] for i in rng.integers(len(DTYPES) - 1, size=2))
    check(rng, str(rng.choice(["a + b", "a * b", "maximum(a, b)"])), a=a, b=b)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("a + b", {"a": "?", "b": "?"}),
        ("~a | b", {"a": "?", "b": "?"}),
        ("a + 1", {"a": "?"}),
        ("a * b + s", {"a": "i1", "b": "i1", "s": 3}),
        ("a - b", {"a": "u4", "b": "i4"}),
        ("a + b", {"a": "u8", "b": "i1"}),
        ("a * s >> 3", {"a": "u4", "s": 2654435761}),
        ("(a > 0) & (b < s)", {"a": "f4", "b": "u1", "s": 300}),
        ("a * b + s", {"a": "f4", "b": "f4", "s": 0.1}),
        ("a * s", {"a": "f4", "s": np.float64(0.1)}),
        ("a * s", {"a": "f4", "s": [0.1]}),
        ("a * 0.1 + s", {"a": "f8", "s": 1 / 3}),
        ("a * 0.1", {"a": "i2"}),
        ("1 / sqrt(a)", {"a": "i4"}),
        ("sqrt(a)", {"a": "u1"}),
        ("a * b", {"a": "f2", "b": "f2"}),
        ("a + b", {"a": BFLOAT16, "b": BFLOAT16}),
        ("where(m > 0, a, 0)", {"m": "i8", "a": "f2"}),
        ("mod(a, b) + floor_divide(a, b) + sign(a) + abs(b)", {"a": "i4", "b": "i4"}),
    ],
)
def test_a_formula_gives_what_it_does_in_numpy(rng, text, kinds):
    check(rng, text, **kinds)


@pytest.mark.parametrize(
    ("text", "formula", "kinds"),
    [
        ("a / 2", "trunc(a / 2).astype('i2')", {"a": "i2"}),
        ("a & 1 ? x : 0", "where(a & 1, x, 0)", {"a": "i8", "x": "f4"}),
        ("int(a) + b", "a.astype('i4') + b", {"a": "u1", "b": "u1"}),
        ("(float)a / b", "a.astype('f4') / b.astype('f4')", {"a": "i4", "b": "i4"}),
        ("a * 0.5f", "a.astype('f4') / 2", {"a": "i4"}),
        ("(x > 0) - (x < 0)", "(x > 0).astype('i4') - (x < 0)", {"x": "f4"}),
        ("as_type<uint>(x)", "x.view('u4')", {"x": "f4"}),
        ("metal::precise::sqrt(x)", "sqrt(x)", {"x": "f8"}),
    ],
)
def test_metals_own_operators_and_casts_keep_their_meaning(rng, text, formula, kinds):
    check(rng, text, formula, **kinds)


def test_metals_functions_keep_float64s_precision(rng):
    text = (
        "clamp(x, 0, 1) + fract(x) + select(x, 1, x > 0) + select(0.0f, x, x > 1) + sign(x) + 50"
        " + abs(x) + max(x, 0) + mix(x, 1, 0.5) + ldexp(x, 2) + smoothstep(-99, 99, x) + pow(x, 2)"
    )
    formula = (
        "clip(x, 0, 1) + x % 1 + where(x > 0, 1, x) + x * (x > 1) + sign(x) + abs(x) + x * (x > 0)"
        " + (x + 1) / 2 + 4 * x + ((x + 99) / 198) ** 2 * (3 - (x + 99) / 99) + x * x + 50"
    )
    check(rng, text, formula, special=False, ulps=16, x="f8")


def test_complex_numbers(rng):
    text = "a * b / (x + s) + conj(a) * exp(b / 9) + sqrt(a) + log(b) + 100"
    check(rng, text, special=False, ulps=64, a="c8", b="c8", x="f4", s=2j)
    check(rng, "abs(a) + real(a) * 0", ulps=2, a="c8")
    with pytest.raises(cw.CompileError, match="<expression>:1:1: error: no matching function"):
        cw.map("tanh(z)", z=np.ones(1, "c8"))


def test_dtype_widens_the_operands_and_converts_the_value():
    a = np.int32([2**30, -7])
    assert_same(cw.map("a * a", a=a, dtype="int64"), a.astype("i8") ** 2)
    x = np.float32([1.9, np.nan, 1e9])
    assert_same(cw.map("x", x=x, dtype=np.uint8, out=np.empty(3, "f2")), np.float16([1, 0, 255]))


def test_a_number_must_fit_the_integers_that_it_is_added_to():
    with pytest.raises(cw.LaunchError, match="'s' is 300, which the result's int8 cannot hold"):
        cw.map("a + s", a=np.ones(1, "i1"), s=300)


def test_a_fraction_is_never_dropped_unasked():
    with pytest.raises(cw.CompileError, match=r"<expression>:1:1: .*\n.*\n.*\n  hint: .*dtype"):
        cw.map("[](int v) { return v * 0.5f; }(a)", a=np.ones(1, "i4"))


NAMES = "log1p expm1 cbrt tanh arcsinh floor rint hypot logaddexp minimum mod floor_divide min"
FUNCTIONS = {name: NUMPY[name] for name in NAMES.split()} | {"erf": np.vectorize(math.erf)}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_numpys_functions_in_each_precision(rng, dtype):
    calls = [
        f"{name}({'x, y' if getattr(f, 'nin', 1) == 2 else 'x'})" for name, f in FUNCTIONS.items()
    ]
    block = "".join(f"if (k == {k}) return {call};\n" for k, call in enumerate(calls))
    x, y = np.abs(values(rng, (2, 500), dtype, True)) * [[1], [-1]]
    x, y = x.astype(dtype), y.astype(dtype)
    for k, call in enumerate(calls):
        exact = dtype if "mod" in call or "divide" in call else "f8"
        expected = eval(call, FUNCTIONS.copy(), {"x": x.astype(exact), "y": y.astype(exact)})
        assert_same(cw.map(block, k=k, x=x, y=y), expected.astype(dtype), ulps=4)
