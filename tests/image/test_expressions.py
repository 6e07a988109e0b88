"""What an expression sees and gives, on arrays."""

import crosswarp as cw
import numpy as np
import pytest

from tests.image.pictures import BOX, box_blur, distance, noise, shifted

process = cw.image.process
RGB, RGBA, GREY = noise(9, 101, 3), noise(9, 101, 4), noise(9, 101)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_every_sample_is_its_exact_quotient_and_comes_back(dtype):
    largest = np.iinfo(dtype).max
    samples = np.arange(largest + 1, dtype=dtype).reshape(16, -1)
    floats = process(samples, np.empty(samples.shape, np.float32), "pixel.g")
    np.testing.assert_array_equal(floats, samples.astype(np.float32) / np.float32(largest))
    np.testing.assert_array_equal(process(samples, "pixel"), samples, strict=True)


@pytest.mark.parametrize("edge", ["clamp", "zero", "mirror"])
@pytest.mark.parametrize("radius", [5, 33], ids=["tiled", "direct"])
def test_offsets_known_only_at_run_time_follow_the_edge_rule(edge, radius):
    for shape in [(9, 101, 3), (1, 1, 3), (2, 3, 3), (70, 300, 3)]:
        pixels = noise(*shape)
        for dx, dy in [(radius, 0), (-radius, 2), (0, -radius), (3, radius)]:
            result = process(pixels, "at(dx, dy)", radius=radius, edge=edge, dx=dx, dy=dy)
            np.testing.assert_array_equal(result, shifted(pixels, dx, dy, edge))


def test_a_block_with_loops_blurs():
    assert distance(process(RGBA, BOX, radius=2), box_blur(RGBA, 2, "clamp")) <= 0.501


def test_the_position_and_the_size_are_there():
    result = process(np.zeros((3, 5, 4), np.float32), "float4(x, y, width, height)")
    y, x = np.indices((3, 5))
    np.testing.assert_array_equal(result, np.dstack([x, y, x * 0 + 5, x * 0 + 3]))


def test_radius_is_a_constant_that_a_block_may_hide():
    block = "float row[2 * radius + 1]; float radius = sizeof(row) / sizeof(float); radius"
    assert process(np.zeros((1, 1), np.float32), block, radius=3).item() == 7


def test_whole_numbers_are_floats():
    assert process(np.zeros((1, 1), np.float32), "1 / gamma", gamma=2).item() == 0.5


def test_the_values_type_and_the_input_choose_the_channels():
    def same(actual, expected):
        np.testing.assert_array_equal(actual, expected, strict=True)

    same(process(RGB, "pixel.g"), RGB[..., 1])
    same(process(RGB, "1 - pixel"), 255 - RGB)
    same(process(RGBA, "pixel.bgr"), RGBA[..., [2, 1, 0, 3]])
    same(process(RGBA, "pixel.b"), RGBA[..., 2:])
    same(process(GREY[..., None], "pixel"), GREY[..., None])
    same(process(RGB, "float4(pixel.rgb, pixel.r)", channels="rgba"), RGB[..., [0, 1, 2, 0]])
    same(process(RGB, "if (x < 0) pixel.r = 0; pixel.gb = 0;"), RGB * np.uint8([1, 0, 0]))
    luma = RGB @ [0.299, 0.587, 0.114]
    assert distance(process(RGB, "pixel", channels="gray"), luma) <= 0.501


def test_grey_becomes_colour_if_even_the_last_pixel_has_some():
    result = process(GREY, "x == width - 1 && y == height - 1 ? float4(1, 0, 0, 1) : pixel")
    expected = np.dstack([GREY] * 3)
    expected[-1, -1] = [255, 0, 0]
    np.testing.assert_array_equal(result, expected)


def test_integers_saturate_and_floats_do_not():
    values = np.float32([[-1, 0.5, 2, np.nan, np.inf, -np.inf]])
    np.testing.assert_array_equal(process(values, "pixel"), values, strict=True)
    packed = process(values, np.empty(values.shape, np.uint8), "pixel")
    assert packed.tolist() == [[0, 128, 255, 0, 255, 0]]


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_floats_keep_their_dtype(dtype):
    values = np.array([[0.25, 3]], dtype)
    np.testing.assert_array_equal(process(values, "pixel * 2"), values * 2, strict=True)


def test_strided_empty_and_shared_arrays_work():
    def shift(source, output):
        return process(source, output, "at(dx, dy)", radius=5, dx=-1, dy=-2)

    turned = RGB.transpose(1, 0, 2)[::-1]
    np.testing.assert_array_equal(shift(turned, None), shifted(turned, -1, -2, "clamp"))
    assert shift(RGB[:0], None).shape == (0, 101, 3)
    assert shift(RGB[:, :0], None).shape == (9, 0, 3)
    for pixels in (RGB.copy(), RGB.copy()[::2, ::-1]):
        expected = shifted(pixels, -1, -2, "clamp")
        assert shift(pixels, pixels) is pixels
        np.testing.assert_array_equal(pixels, expected)


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        ("at(1, 0)", {}, r"at\(1, 0\), but the radius is 0"),
        ("at(0, x == 70 && y == 4 ? -3 : 0)", {"radius": 2}, r"at\(0, -3\).*\n.*3 or more"),
        ("at(dx, dy)", {"radius": 5, "dx": 2**31, "dy": 0}, "but the radius is 5"),
        ("at(dx, dy)", {"radius": 5, "dx": 0.5, "dy": 0}, "not a whole number"),
        ("if (x > 3) return pixel;", {}, "the block ended with no value"),
    ],
)
def test_a_wrong_offset_or_no_value_is_a_fault(expression, options, message):
    with pytest.raises(cw.KernelFault, match=message):
        process(RGB, expression, **options)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("float a = 1;\npixel * gain", r"^<expression>:2:9: error: .*'gain'\n.*\n *\^$"),
        ("pixel.xy", r"^<expression>:1:1: error: .* must give a float .grey., a float3.*$"),
        (" ", "the expression is empty"),
    ],
)
def test_a_wrong_expression_is_a_compile_error(expression, message):
    with pytest.raises(cw.CompileError, match=message):
        process(RGB, expression)


@pytest.mark.parametrize(
    "expression",
    [
        "\u00a0pixel\u2009.g\u202f= 0;\u3000",
        "float g = 0;\n\u00a0return\u00a0float3(pixel.r, g, pixel.b);",
        "// No green\r#define NONE 0\rpixel.g = NONE;\r",
    ],
)
def test_any_kind_of_space_or_line_end_will_do(expression):
    np.testing.assert_array_equal(process(RGB, expression), RGB * [1, 0, 1])


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ([noise(4, 4, 5)], {}, r"but has \(4, 4, 5\)"),
        ([noise(4)], {}, r"but has \(4\)"),
        ([RGB.astype(np.int64)], {}, "but holds int64"),
        ([[[1]]], {}, "input expects a file's name or an array"),
        ([RGB, noise(9, 100, 3)], {}, "the output is 100 x 9"),
        ([RGB, np.broadcast_to(RGB, RGB.shape)], {}, "read-only"),
        ([RGB], {"radius": -1}, "radius must be from 0 to 10000, but is -1"),
        ([RGB], {"radius": 1.5}, "radius expects a whole number"),
        ([RGB], {"edge": "wrap"}, "clamp, zero or mirror"),
        ([RGB], {"channels": "cmyk"}, "one of auto, grey"),
        ([RGB], {"quality": 50}, "are for files"),
        ([RGB], {"progress": True}, "progress expects a function"),
        ([RGB], {"x": 1}, "cannot be called 'x'"),
        ([RGB], {"a) {": 1}, "must be an identifier"),
        ([RGB], {"egde": "zero"}, "'egde' is no option"),
        ([RGB], {"gain": 1e300}, "does not fit a float"),
        ([RGB], {"device": "abacus"}, "no device 'abacus'"),
    ],
)
def test_a_wrong_call_is_refused(images, options, message):
    with pytest.raises(cw.LaunchError, match=message):
        process(*images, "1 - pixel", **options)
