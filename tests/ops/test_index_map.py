"""`index_map` beside `np.pad` and NumPy's indexing."""

import crosswarp as cw
import numpy as np
import pytest

from tests.ops.arrays import assert_same, scattered, values

PAD_MODES = {"clamp": "edge", "zero": "constant", "wrap": "wrap", "mirror": "reflect"}


def shifted(image, dy, dx, edge="clamp"):
    margin = max(abs(dy), abs(dx))
    top, left = margin + dy, margin + dx
    padded = np.pad(image, margin, PAD_MODES[edge])
    return padded[top : top + image.shape[0], left : left + image.shape[1]]


@pytest.mark.parametrize("edge", PAD_MODES)
def test_the_edge_rules_at_any_distance(rng, edge):
    for shape in [(9, 150), (5, 3), (2, 2), (40, 33)]:
        img = values(rng, shape, "f4", special=True)
        for dy, dx in [(0, 0), (1, -1), (-3, 40), (200, -177)]:
            text = "img(y + dy, x - dx) - img(y, x + 1)"
            result = cw.index_map(text, indices="y x", edge=edge, img=img, dy=dy, dx=-dx)
            assert_same(result, shifted(img, dy, dx, edge) - shifted(img, 0, 1, edge))


@pytest.mark.parametrize("edge", ["wrap", "mirror"])
def test_indices_may_come_from_an_array(edge):
    refs = np.int64([-(2**40), -7, -1, 0, 3, 4, 2**33 + 1])
    for x in np.float32([5]), np.float32([5, 6, 7, 8]):
        period = x if edge == "wrap" else np.concatenate([x, x[-2:0:-1]])
        result = cw.index_map("x[refs]", edge=edge, refs=refs, x=x)
        assert_same(result, period[refs % len(period)])


def test_a_convolution_with_loops_on_a_strided_image(rng):
    img, weights = scattered(rng, values(rng, (21, 70), "u1")), values(rng, (3, 5), "i4")
    block = """int total = 0;
        for (int v = 0; v < kernel.shape(0); ++v)
          for (int u = 0; u < kernel.shape(-1); ++u)
            total += kernel(v, u) * img(i + v - 1, j + u - 2);
        return total;"""
    taps = [w * shifted(img, v - 1, u - 2).astype("i4") for (v, u), w in np.ndenumerate(weights)]
    assert_same(cw.index_map(block, img=img, kernel=weights), sum(taps))


def test_a_changed_index_keeps_its_edge_rule():
    x = np.arange(100, dtype="f4")
    assert_same(cw.index_map("i *= 2; x(i)", x=x), np.minimum(x * 2, 99))


def test_a_macro_may_read_an_array():
    x = np.float32([1, 2, 4])
    block = "#define AT(d) \\\n  x[i + (d)]\nAT(1) - AT(-1)"
    assert_same(cw.index_map(block, x=x), np.float32([1, 3, 2]))


def test_indices_alone_and_beside_broadcast_arrays():
    z, y, x = np.indices((2, 3, 4), "i4")
    out = np.zeros((4, 3, 2), "i4").T[::-1]
    cw.index_map("z * 100 + y * 10 + x + row", indices="z, y, x", out=out, row=x[0, 0] * 1000)
    assert_same(out, z * 100 + y * 10 + x * 1001)
    assert_same(cw.index_map("i * j", shape=(0, 3)), np.empty((0, 3), "i4"))


def test_out_may_be_the_array_that_is_read():
    x = np.arange(10_000, dtype="f4")
    cw.index_map("x(i - 1)", edge="wrap", x=x, out=x)
    assert_same(x, np.roll(np.arange(10_000, dtype="f4"), 1))


def test_an_empty_array_can_only_be_read_as_zeros():
    x = np.empty(0, "f4")
    assert cw.index_map("x(i)", shape=2, edge="zero", x=x).tolist() == [0, 0]
    with pytest.raises(cw.LaunchError, match="'x' is empty"):
        cw.index_map("x(i)", shape=2, x=x)


@pytest.mark.parametrize(
    ("text", "arguments", "error", "message"),
    [
        ("1 + a(i)", {}, cw.CompileError, "<expression>:1:5: error: 'a' has 2 axes, .* but got 1"),
        ("a(i, j / 2.0)", {}, cw.CompileError, "<expression>:1:1: error: "),
        ("a(i, j)", {"indices": "y"}, cw.LaunchError, r"\(2, 3\) needs 2 indices, but 'y' names 1"),
        ("a(i, j)", {"indices": "a x"}, cw.LaunchError, "'a' is given twice"),
        ("a(i, j)", {"edge": "reflect"}, cw.LaunchError, "clamp, zero, wrap, mirror"),
        ("a(i, j)", {"shape": (2, -1)}, cw.LaunchError, "negative length"),
        ("a(i, j)", {"shape": (2**40, 2**40)}, cw.LaunchError, "more than 2\\^56"),
        ("a + i", {"shape": 5}, cw.LaunchError, r"'a' has shape \(2, 3\), .* the shape \(5,\)"),
        ("a(i, j)", {"shape": (2, 2), "out": np.ones(4)}, cw.LaunchError, r"out has shape \(4,\)"),
    ],
)
def test_a_wrong_call_is_named(text, arguments, error, message):
    with pytest.raises(error, match=message):
        cw.index_map(text, a=np.ones((2, 3), "f4"), **arguments)
