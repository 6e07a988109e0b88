"""Each failure is a clear error, and leaves the folder as it was."""

import os
import resource
from pathlib import Path

import pytest
from PIL import Image

from tests.image.pictures import (
    flawed_headers,
    noise,
    smooth,
    write_large_progressive_jpeg,
    write_png,
)


@pytest.fixture
def refusal(process):
    def refusal(source, output="out.png", *arguments, **options):
        if "/" not in output:
            Path(output).write_text("old")
        before = sorted(os.listdir())
        message = process.error(source, output, *arguments, **options)
        assert sorted(os.listdir()) == before
        assert "/" in output or Path(output).read_text() == "old"
        return message

    return refusal


def bytes_of(kind):
    name = "whole." + kind.split()[-1]
    options = {"progressive": kind == "progressive jpg", "compression": "tiff_adobe_deflate"}
    if kind == "interlaced png":
        write_png(name, noise(90, 100, 3), interlaced=True)
    else:
        Image.fromarray(noise(90, 100, 3)).save(name, **({} if kind == "raw tif" else options))
    return Path(name).read_bytes()


@pytest.mark.parametrize(
    "kind", ["png", "interlaced png", "jpg", "progressive jpg", "raw tif", "tif", "webp"]
)
def test_a_truncated_file_is_an_error(refusal, kind):
    whole = bytes_of(kind)
    for size in (20, len(whole) // 2, len(whole) - 60):
        Path("in").write_bytes(whole[:size])
        assert "'in' is a truncated, corrupt or unsupported" in refusal("in")


@pytest.mark.parametrize("kind", ["png", "interlaced png", "jpg", "progressive jpg", "tif"])
def test_a_corrupt_file_is_an_error_even_in_its_last_rows(refusal, kind):
    whole = bytes_of(kind)
    for place in (len(whole) // 2, len(whole) - (300 if kind == "tif" else 50)):
        Path("in").write_bytes(whole[:place] + b"\xff\xd3" * 4 + whole[place + 8 :])
        assert "'in' is a truncated, corrupt or unsupported" in refusal("in")


def test_a_flaw_in_a_jpegs_header_does_not_hide_damage(refusal):
    for flawed in flawed_headers(bytes_of("jpg")):
        Path("in").write_bytes(flawed[:-2000] + b"\xff\xd3" + flawed[-1998:])
        assert "Corrupt JPEG data: premature end" in refusal("in")


@pytest.mark.parametrize("big_tiff", [False, True])
def test_a_tiff_that_libvips_would_misread_is_refused(process, refusal, big_tiff):
    pages = [smooth(20, 30), smooth(20, 30, "YCbCr")]
    pages[0].save("in.tif", save_all=True, append_images=pages[1:], big_tiff=big_tiff)
    process("in.tif", "out.png", page=0)
    assert "'in.tif' is a TIFF in YCbCr without JPEG" in refusal("in.tif", page=1)


def test_damage_to_a_large_progressive_jpeg_is_an_error(refusal):
    write_large_progressive_jpeg("whole.jpg")
    whole = Path("whole.jpg").read_bytes()
    start, end = whole[: len(whole) // 2], whole[len(whole) // 2 :]
    scans = whole.split(b"\xff\xda")
    for damaged in (
        *(start, start + b"\xff\xd9", start + end[100:], start + bytes(100) + end),
        b"\xff\xda".join(scans[:-1]) + bytes(2) + scans[-1],
        b"\xff\xda".join([*scans[:2], scans[1], *scans[2:]]),
    ):
        Path("in").write_bytes(damaged)
        assert "'in' is a truncated, corrupt or unsupported" in refusal("in")


def test_what_is_no_image_is_named(refusal):
    Path("text.png").write_text("<svg/>")
    Path("empty.png").touch()
    os.mkfifo("pipe.png")
    Image.fromarray(noise(4, 4).astype("int32")).save("signed.tif")
    assert "'text.png' is not a PNG, JPEG, TIFF or WebP image" in refusal("text.png")
    assert "'empty.png' is empty" in refusal("empty.png")
    assert "signed, 32-bit or complex samples" in refusal("signed.tif")
    assert "it is a pipe" in refusal("pipe.png", wrong_call=True)
    assert "Is a directory" in refusal(".", wrong_call=True)


def test_an_absurd_size_is_refused_at_a_limit_that_can_be_raised(refusal):
    write_png("in.png", noise(4, 4, 3), claimed_size=(100_000, 100_000))
    assert "claims to be 100000 x 100000 pixels, but the limit is 2000000000" in refusal("in.png")
    assert "truncated" in refusal("in.png", max_pixels=10**10)


@pytest.mark.parametrize(("name", "limit"), [("out.jpg", 65_500), ("out.webp", 16_383)])
def test_an_image_too_large_for_the_format_is_refused(process, refusal, name, limit):
    write_png("in.png", noise(1, limit, 3))
    process("in.png", name)
    write_png("in.png", noise(1, limit + 1, 3))
    assert f"are from 1 to {limit}" in refusal("in.png", name)


def test_a_wrong_output_or_option_is_refused(refusal):
    smooth(8, 8).save("in.png")
    assert "No such file" in refusal("in.png", "absent/out.png", wrong_call=True)
    assert "PNG has no quality" in refusal("in.png", quality=5, wrong_call=True)
    assert "from 1 to 100, but is 101" in refusal("in.png", "o.jpg", quality=101, wrong_call=True)
    assert "JPEG has no alpha" in refusal("in.png", "o.jpg", channels="rgba", wrong_call=True)
    assert "but the radius is 0" in refusal("in.png", "out.png", "at(1, 0)")


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp"])
def test_a_write_that_fails_is_an_error_even_at_the_last_byte(process, refusal, extension):
    Image.fromarray(noise(200, 300, 3)).save("in.png")
    process("in.png", name := f"out.{extension}")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (1000, os.path.getsize(name) - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            message = refusal("in.png", name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert f"cannot write '{name}': File too large" in message
