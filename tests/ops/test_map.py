"""`map` beside NumPy: layouts, `out`, names, blocks and bad input."""

import os
import subprocess
import sys

import crosswarp as cw
import mlx.core as mx
import numpy as np
import pytest

from tests.ops.arrays import assert_same, broadcasting_to, random_shape, scattered, seeds, values


@pytest.mark.parametrize("seed", seeds(10))
def test_any_layouts_broadcast_as_in_numpy(seed):
    rng = np.random.default_rng(seed)
    shape = random_shape(rng)
    a, b = (scattered(rng, values(rng, broadcasting_to(rng, shape), "f4", True)) for _ in "ab")
    out = scattered(rng, np.zeros(shape, "f4")) if seed % 2 else None
    result = cw.map("a * 3 - b", a=a, b=b, out=out)
    assert_same(result, a * 3 - b if out is None else np.broadcast_to(a * 3 - b, shape))


@pytest.mark.parametrize("width", [2, 19, 20, 33, 2047, 2049, 5000])
def test_rows_of_any_length_are_covered_once(rng, width):
    a, b = values(rng, (67, width), "f4"), values(rng, width, "f4")
    expected = a + b
    assert cw.map("a + b", a=a, b=b, out=a) is a
    assert_same(a, expected)


def test_many_axes_and_transposes(rng):
    for shape in [(130, 200), (2,) * 14]:
        a = values(rng, shape, "f4")
        assert_same(cw.map("a", a=a.T), a.T)


def test_empty_and_0d_arrays_and_numbers_alone():
    for shape in [(), (0,), (3, 0, 2), (1, 1)]:
        assert_same(cw.map("x + 1", x=np.ones(shape, "f4")), np.full(shape, 2, "f4"))
    assert cw.map("n + 1", n=2).tolist() == 3
    assert_same(cw.map("v", v=0.5, out=np.zeros(3, "f4")), np.full(3, 0.5, "f4"))


def test_offsets_beyond_32_bits():
    # Untouched pages of zeros take no memory.
    far = np.zeros(2**32 + 8, np.uint8)[1 :: 2**31]
    far[:] = [1, 2, 3]
    assert cw.map("x * 2", x=far[::-1], out=far).tolist() == [6, 4, 2]
    assert cw.map_reduce("x", "sum", x=far).tolist() == 12


@pytest.mark.parametrize(
    ("read", "written"),
    [(np.s_[:-1], np.s_[1:]), (np.s_[1:], np.s_[:-1]), (np.s_[::-1], np.s_[:]), (np.s_[:1], ...)],
)
def test_overlap_gives_numpys_answer(read, written):
    ours, numpys = np.arange(50_000, dtype="f4"), np.arange(50_000, dtype="f4")
    cw.map("x + 1", x=ours[read], out=ours[written])
    np.add(numpys[read], 1, out=numpys[written])
    assert_same(ours, numpys)


@pytest.mark.parametrize("dtype", ["f4", ">f4"])
def test_unaligned_and_byte_swapped_arrays_in_place(dtype):
    x = np.zeros(21, np.uint8)[1:].view(dtype)
    x[:] = range(5)
    cw.map("x + 1", x=x, out=x)
    assert x.tolist() == [1, 2, 3, 4, 5]


def test_the_result_is_of_the_first_arrays_kind():
    x = np.ones(3, "f4")
    for first in [x, mx.array(x), cw.asarray(x)]:
        result = cw.map("s * a + b", s=np.float32(2), a=first, b=x)
        assert (type(result), result.tolist()) == (type(first), [3, 3, 3])


def test_new_numbers_and_sizes_compile_nothing(tmp_path):
    script = """if True:
        import os, pathlib, crosswarp as cw, numpy as np
        def run(shape, s, n):
            x = np.ones(shape, "f4")
            assert (cw.map("x * s + n", x=x, s=s, n=n) == x * s + n).all()
            assert cw.map_reduce("x", "sum", x=x) == x.size
            return sorted(pathlib.Path(os.environ["CROSSWARP_CACHE_DIR"]).rglob("*"))
        first = run(5, 0.5, 1)
        assert first and all(run(shape, 2.0, 10**12) == first for shape in [1, 256, (99, 999)])"""
    environment = os.environ | {
        "CROSSWARP_CACHE_DIR": str(tmp_path),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=120)


def test_operands_may_have_any_name():
    names = "x i T out dtype device kernel half sin max NAN uint Index cw values expression é"
    operands = {name: np.float32([2**k]) for k, name in enumerate(names.split())}
    result = cw.map(" + ".join(operands) + " + max(x, max)", operands)
    assert result.tolist() == [2 ** len(operands) - 1 + 2**9]


@pytest.mark.parametrize(
    "block",
    [
        "if (x < 0) return 0;\nfloat t = x * 2; // twice\nreturn t;",
        "auto t = x * 2; max(t, T(0))",
        "if (x > 0) { out = x; out *= 2; }",
        "#define TWICE(v) (2 * (v))\nfor (int k = 0; k < 3; ++k) if (x > 0) return TWICE(x);",
    ],
)
def test_a_block_gives_what_it_returns_ends_with_or_assigns(block):
    assert_same(cw.map(block, x=np.float32([-1, 0.5, 3])), np.float32([0, 1, 6]))


def test_a_block_can_update_out():
    out = np.float32([1, 2])
    cw.map("out += x;", x=np.float32([10, 20]), out=out)
    assert out.tolist() == [11, 22]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x + nope", r"^<expression>:1:5: error: .*'nope'\n  x \+ nope.*\n      \^"),
        ("float t = x;\n  t % 2", r"^<expression>:2:5: error: invalid operands"),
        ("sqrt(x", r"^<expression>:1:7: error: expected '\)'"),
        ("erf(x, x)", r"^<expression>:1:1: error: no matching function"),
        ("float2(x)", r"^<expression>:1:1: error: "),
        ("if (x > 0) { x = 1; }", r"^<expression>:1:21: error: the block gives no value"),
        (" // nothing", "the expression is empty"),
        ("(" * 5000 + "x" + ")" * 5000, "nested too deeply"),
        ("(x.) + " * 100 + "x", r"^<expression>:1:4: error: "),
    ],
    ids=lambda text: text[:12],
)
def test_an_error_points_into_the_expression(text, message):
    with pytest.raises(cw.CompileError, match=message):
        cw.map(text, x=np.empty(0, "f4"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"b": 1, "c": np.ones((2, 4))}, r"'a' has shape \(3,\) and 'c' has shape \(2, 4\)"),
        ({"out": np.ones(4, "f4")}, r"'a' has shape \(3,\), .* out's shape \(4,\)"),
        ({"out": np.ones(3, "i4")}, "float32, which out's int32 cannot hold.*dtype=int32"),
        ({"out": np.broadcast_to(np.float32(1), 3)}, "out is read-only"),
        ({"out": np.lib.stride_tricks.as_strided(np.ones(1), (3,), (0,))}, "share memory"),
        ({"out": [0, 0, 0]}, "out expects an array"),
        ({"out": np.float32(1)}, "out expects an array"),
        ({"b": "text"}, "operand 'b' expects an array"),
        ({"b": None}, "operand 'b' expects an array"),
        ({"b": np.ones(3, complex)}, "operand 'b'.*complex128"),
        ({"int": 1}, "'int' is reserved"),
        ({"a b": 1}, "must be an identifier"),
        ({"dtype": "float"}, "dtype expects"),
        ({"device": "abacus"}, "no device 'abacus'"),
    ],
)
def test_a_wrong_call_is_named(arguments, message):
    with pytest.raises(cw.LaunchError, match=message):
        cw.map("a", a=np.ones(3, "f4"), **arguments)


@pytest.mark.parametrize("text", ["a; } kernel void z() {", "a; )", "a; ]", "a; , a", "[", "a ?"])
def test_broken_text_is_a_compile_error(text):
    with pytest.raises(cw.CompileError):
        cw.map(text, a=np.ones(2))
