"""Files as people have them, against Pillow's decoding."""

import os
import shutil
import struct
from pathlib import Path

import crosswarp as cw
import numpy as np
import pytest
from crosswarp import _libvips
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from tests.image import pictures
from tests.image.pictures import distance, noise, pixels_of, smooth, write_png

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
ORIENTATION, ARTIST = 0x112, 0x13B


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_pixel_copies_a_lossless_file(process, extension):
    images = [Image.fromarray(noise(37, 45, n).squeeze()) for n in (1, 2, 3, 4)]
    for image in [*images, Image.fromarray(noise(37, 45, dtype=np.uint16))]:
        image.save(f"in.{extension}")
        process(f"in.{extension}", f"out.{extension}")
        np.testing.assert_array_equal(pixels_of(f"out.{extension}"), image, strict=True)


@pytest.mark.parametrize("interlaced", [False, True])
def test_a_png_keeps_its_bit_depth(process, interlaced):
    for size in [(1, 1), (2, 3), (131, 203)]:
        for bits, channels in [(1, 1), (2, 1), (4, 1), (8, 3), (16, 4)]:
            dtype = np.uint16 if bits == 16 else np.uint8
            samples = noise(*size, channels, dtype=dtype, limit=2**bits)
            write_png("in.png", samples, bits, interlaced)
            write_png("plain.png", samples, bits)
            process("in.png", "out.png")
            np.testing.assert_equal(*map(pictures.read_plain_png, ["out.png", "plain.png"]))


@pytest.mark.parametrize("library", ["", "libvips.so.42"], ids=["pyvips-binary", "system"])
def test_a_large_png_is_compressed_by_several_threads(crosswarp, library):
    pixels = noise(1500, 1101, dtype=np.uint16, limit=700)
    Image.fromarray(pixels).save("in.png", dpi=(300, 300), compress_level=0)
    variables = {"CROSSWARP_THREADS": "8", "CROSSWARP_LIBVIPS": library or str(_libvips.find())}
    crosswarp.output("image in.png out.png --expr pixel", env=os.environ | variables)
    Image.open("out.png").verify()
    assert round(Image.open("out.png").info["dpi"][0]) == 300
    assert np.array_equal(pictures.read_plain_png("out.png")[1].view(">u2"), pixels)
    assert os.path.getsize("out.png") < 0.9 * pixels.nbytes


def test_few_bits_become_eight_if_the_result_needs_them(process):
    write_png("in.png", samples := noise(9, 50, 1, limit=2), bits=1)
    process("in.png", "out.png", "pixel * 0.2")
    np.testing.assert_array_equal(pixels_of("out.png"), samples[..., 0] * 51)
    process("in.png", "out.tif")
    np.testing.assert_array_equal(pixels_of("out.tif"), samples[..., 0] == 1, strict=True)


@pytest.mark.parametrize("interlaced", [False, True])
def test_a_palette_with_transparency_becomes_rgba(process, interlaced):
    colours, indices = noise(16, 4), noise(21, 30, 1, limit=16)
    palette = pictures.chunk(b"PLTE", colours[:, :3].tobytes())
    palette += pictures.chunk(b"tRNS", colours[:, 3].tobytes())
    write_png("in.png", indices, 4, interlaced, palette)
    process("in.png", "out.png")
    np.testing.assert_array_equal(pixels_of("out.png"), colours[indices[..., 0]])


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("in.jpg", "RGB", {}),
        ("in.jpg", "RGB", {"progressive": True}),
        ("in.jpg", "L", {}),
        ("in.jpg", "CMYK", {}),
        ("in.tif", "CMYK", {"compression": "tiff_lzw"}),
        ("in.tif", "P", {}),
        ("in.tif", "1", {"compression": "group4"}),
        ("in.webp", "RGB", {}),
    ],
)
def test_a_file_is_decoded_as_by_pillow(process, name, mode, options):
    image = smooth(50, 70, mode)
    if mode == "CMYK":
        image = Image.merge(mode, [*image.split()[:3], smooth(50, 70, "L")])
    image.save(name, **options)
    process(name, "out.png")
    assert distance(pixels_of("out.png", "RGB"), pixels_of(name, "RGB")) <= 1


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {"subsampling": "4:2:0"}),
        ("RGB", {"subsampling": "4:2:2", "restart_marker_blocks": 7}),
        ("RGB", {"subsampling": "4:4:4", "quality": 100}),
        ("L", {"restart_marker_rows": 1}),
    ],
)
def test_a_large_progressive_jpeg_is_decoded_exactly(tmp_path, mode, options):
    pictures.write_large_progressive_jpeg(file := tmp_path / "in.jpg", mode, **options)
    assert np.array_equal(cw.image.process(file, "pixel"), pixels_of(file))


def test_a_harmless_flaw_in_a_jpegs_header_is_let_pass(process):
    smooth(50, 70).save("in.jpg")
    for flawed in pictures.flawed_headers(Path("in.jpg").read_bytes()):
        Path("flawed.jpg").write_bytes(flawed)
        process("flawed.jpg", "out.png")
        assert distance(pixels_of("out.png"), pixels_of("in.jpg")) <= 1


def test_a_float_tiff_is_not_clamped_until_it_is_packed(process):
    Image.fromarray(values := np.float32([[-3, 0.25, 1e9]])).save("in.tif")
    process("in.tif", "out.tif")
    np.testing.assert_array_equal(pixels_of("out.tif"), values, strict=True)
    process("in.tif", "out.png")
    assert pixels_of("out.png").tolist() == [[0, 16384, 65535]]


def test_a_webp_is_lossless_unless_its_input_is_not_or_it_has_a_quality(process):
    Image.fromarray(pixels := noise(20, 30, 4) | 1).save("in.webp", lossless=True)
    smooth(20, 30).save("lossy.webp")
    process("in.webp", "out.webp")
    np.testing.assert_array_equal(pixels_of("out.webp"), pixels)
    for source, options in [("in.webp", {"quality": 50}), ("lossy.webp", {})]:
        process(source, "out.webp", **options)
        assert b"VP8 " in Path("out.webp").read_bytes()


def test_in_a_jpeg_alpha_is_laid_over_white(process):
    Image.new("RGBA", (16, 16), (200, 0, 100, 102)).save("in.png")
    process("in.png", "out.jpg", quality=100)
    assert distance(pixels_of("out.jpg")[8, 8], [233, 153, 193]) <= 1


@pytest.mark.parametrize(
    ("name", "option", "small", "large"),
    [
        ("out.jpg", "quality", 20, 95),
        ("out.webp", "quality", 20, 95),
        ("out.png", "compression", 9, 0),
        ("out.tif", "compression", 9, 0),
    ],
)
def test_the_codecs_options_take_effect(process, name, option, small, large):
    smooth(200, 200).save("in.png")
    process("in.png", name, **{option: small})
    size = os.path.getsize(name)
    process("in.png", name, **{option: large})
    assert size < 0.9 * os.path.getsize(name)


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp"])
def test_the_colour_profile_is_kept_while_it_fits(process, extension):
    smooth(20, 30).save("in.png", icc_profile=PROFILE)
    process("in.png", f"out.{extension}")
    process(f"out.{extension}", "back.png")
    process("back.png", "grey.png", "pixel.g")
    assert Image.open("back.png").info["icc_profile"] == PROFILE
    assert "icc_profile" not in Image.open("grey.png").info


def test_a_png_takes_a_padded_profile_and_drops_a_truncated_one(process):
    odd = (len(PROFILE) + 1).to_bytes(4, "big") + PROFILE[4:] + b"\0"
    for profile, is_kept in [(PROFILE + bytes(4), True), (odd, True), (PROFILE[:300], False)]:
        smooth(20, 30).save("in.jpg", icc_profile=profile)
        process("in.jpg", "out.png")
        assert Image.open("out.png").info.get("icc_profile") == (profile if is_kept else None)
        process("out.png", "back.png")


def test_a_png_keeps_its_gamma_its_primaries_and_its_text(process):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 100_000))
    chunks.add(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000))
    chunks.add_text("Author", "Zoë")
    chunks.add_text("Comment", "café " * 50, zip=True)
    chunks.add_itxt("Title", "日本語")
    for size in [(20, 30), (900, 1000)]:
        smooth(*size).save("in.png", pnginfo=chunks, icc_profile=PROFILE, compress_level=0)
        process("in.png", "out.png")
        Image.open("out.png").verify()
        assert Image.open("in.png").info.items() <= Image.open("out.png").info.items()
        assert distance(pixels_of("out.png"), pixels_of("in.png")) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied_and_forgotten(process, orientation):
    exif = Image.Exif()
    exif.update({ORIENTATION: orientation, ARTIST: "Crosswarp"})
    xmp = f'<x tiff:Orientation="{orientation}"/>'.encode()
    for name in ("in.jpg", "in.png"):
        smooth(30, 50).save(name, exif=exif, xmp=xmp, dpi=(300, 300))
        process(name, "out.png")
        upright = ImageOps.exif_transpose(Image.open(name))
        assert distance(ImageOps.exif_transpose(Image.open("out.png")), upright) <= 1
    process("in.jpg", "out.jpg")
    with Image.open("out.jpg") as result:
        assert result.size == upright.size
        assert result.getexif().get(ORIENTATION, 1) == 1
        assert result.getexif()[ARTIST] == "Crosswarp"
        assert b'Orientation="1"' in result.info["xmp"]
        assert round(result.info["dpi"][0]) == 300


@pytest.mark.parametrize("orientation", [1, 3, 7])
def test_strips_and_their_halos_join_up(process, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    Image.fromarray(noise(1300, 1201, 3)).save("in.png", exif=exif, compress_level=0)
    upright = np.asarray(ImageOps.exif_transpose(Image.open("in.png")))
    expression = "float3(at(0, -radius).r, at(7, radius).g, y % 256 / 255.0)"
    for radius in (7, 700):
        process("in.png", "out.tif", expression, radius=radius, edge="mirror", compression=0)
        red, green, blue = pixels_of("out.tif").transpose(2, 0, 1)
        assert (red == pictures.shifted(upright[..., 0], 0, -radius, "mirror")).all()
        assert (green == pictures.shifted(upright[..., 1], 7, radius, "mirror")).all()
        assert (np.arange(len(blue)) % 256 == blue.T).all()


def test_a_grey_file_is_begun_again_for_colour_in_its_last_row(process):
    Image.fromarray(grey := noise(2500, 1000)).save("in.tif")
    expression = "x == width - 1 && y == height - 1 ? float4(1, 0, 0, 1) : pixel"
    process("in.tif", "in.tif", expression, compression=0)
    expected = np.dstack([grey] * 3)
    expected[-1, -1] = [255, 0, 0]
    assert (pixels_of("in.tif") == expected).all()


@pytest.mark.parametrize("extension", ["tif", "webp", "png"])
def test_a_file_of_several_pages_needs_a_page(process, extension):
    pages, name = [Image.fromarray(page) for page in noise(2, 8, 9, 3)], f"in.{extension}"
    pages[0].save(name, save_all=True, append_images=pages[1:], lossless=True)
    assert "has 2 pages or frames" in process.error(name, "out.png", wrong_call=True)
    assert "page" in process.error(name, "out.png", page=2, wrong_call=True)
    for page in range(1 if extension == "png" else 2):
        process(name, "out.png", page=page)
        np.testing.assert_array_equal(pixels_of("out.png", "RGB"), pages[page])


def test_a_name_is_only_a_name(process):
    Image.fromarray(pixels := noise(5, 6, 3)).save("in.png")
    names = ["UPPER.PNG", "née 写真.png", "a[Q=1].png", "-%s{}.png", "\udcff.png", ".png"]
    for source in [*names, "wrong.jpg", "none", "in.png[page=3]"]:
        shutil.copy("in.png", source)
        process(source, source if source in names else "out.png")
        np.testing.assert_array_equal(pixels_of(source if source in names else "out.png"), pixels)
    assert "which format" in process.error("in.png", "out.png[Q=1]", wrong_call=True)
    assert "No such file" in process.error("in.png[page=0]", "out.png", wrong_call=True)


def test_a_replaced_file_keeps_its_permissions_and_its_links(process):
    Image.fromarray(pixels := noise(5, 6, 3)).save("real.png")
    os.chmod("real.png", 0o662)
    os.symlink("real.png", "link.png")
    process("link.png", "link.png", "1 - pixel")
    np.testing.assert_array_equal(pixels_of("real.png"), 255 - pixels)
    assert os.stat("real.png").st_mode & 0o777 == 0o662
    assert sorted(os.listdir()) == ["link.png", "real.png"]


def test_files_and_arrays_mix(tmp_path):
    pixels = noise(5, 6, 4, dtype=np.uint16)
    cw.image.process(pixels, tmp_path / "out.tif", "pixel")
    (tmp_path / "copy.metal").write_text("\ufeff// Gives the pixel.\r\npixel;\r\n")
    result = cw.image.process(tmp_path / "out.tif", tmp_path / "copy.metal")
    np.testing.assert_array_equal(result, pixels, strict=True)
