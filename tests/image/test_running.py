"""Progress, interruption, memory, threads and forks."""

import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Timer

import crosswarp as cw
import numpy as np
import pytest
from PIL import Image

from bench.harness.whole_process import cost_of
from tests.cli.command import BUILD_DIR, TIMEOUT, words
from tests.image.pictures import noise, pixels_of, write_png

pytestmark = pytest.mark.usefixtures("crosswarp")
SLOW = "for (int i = 0; i < 1000000; ++i) pixel = sin(pixel);"


def test_progress_rises_to_one():
    shares = []
    cw.image.process(noise(4000, 1000), "out.tif", "pixel", compression=0, progress=shares.append)
    assert len(shares) > 3
    assert shares == sorted(set(shares))
    assert shares[-1] == 1


@pytest.mark.parametrize("last_share", [0.3, 1])
def test_a_callback_that_raises_stops_the_work_and_frees_its_files(last_share):
    def progress(share):
        if share >= last_share:
            raise KeyboardInterrupt

    Image.fromarray(noise(4000, 1000)).save("in.tif")
    descriptors = os.listdir("/proc/self/fd")
    with pytest.raises(KeyboardInterrupt):
        cw.image.process("in.tif", "out.jpg", "pixel", progress=progress)
    assert os.listdir() == ["in.tif"]
    assert os.listdir("/proc/self/fd") == descriptors


def test_ctrl_c_stops_a_python_call():
    def interrupt_soon(_):
        Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()

    with pytest.raises(KeyboardInterrupt):
        cw.image.process(noise(300, 300, 3), "out.png", SLOW, progress=interrupt_soon)
    assert os.listdir() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_wipes_its_bar(number):
    Image.fromarray(noise(300, 300, 3)).save("in.png")
    before = Path("in.png").read_bytes()
    screen, terminal = pty.openpty()
    with subprocess.Popen(words(f"image in.png in.png --expr '{SLOW}'"), stderr=terminal) as child:
        os.close(terminal)
        assert os.read(screen, 100).endswith(b"-]   0%")
        child.send_signal(number)
        assert child.wait(TIMEOUT) == -number
    assert os.read(screen, 100).strip(b" ") == b"\r" + b" " * 37 + b"\r"
    os.close(screen)
    assert (os.listdir(), Path("in.png").read_bytes()) == (["in.png"], before)


@pytest.mark.parametrize("kind", ["plain", "rotated", "interlaced", "progressive"])
def test_memory_does_not_grow_with_the_height(crosswarp, kind):
    def peak_mib(height):
        if kind == "interlaced":
            write_png("in", np.zeros((height, 4000, 3), np.uint8), interlaced=True)
        else:
            exif = Image.Exif()
            exif[0x112] = 3 if kind == "rotated" else 1
            image = Image.new("RGB", (4000, height))
            image.save("in", "JPEG", exif=exif, progressive=kind == "progressive")
        return cost_of(words("image in out.jpg --expr pixel")).peak_bytes / 2**20

    peak_mib(1)  # Fills the kernel cache.
    short, tall = peak_mib(1500), peak_mib(4500)  # The images differ by 34 MiB.
    assert tall < short + 15


def test_threads_process_files_at_once():
    def copy(index):
        cw.image.process(pixels := noise(50, 60 + index, 3), f"{index}.png", "pixel")
        cw.image.process(f"{index}.png", f"{index}.tif", "pixel")
        np.testing.assert_array_equal(pixels_of(f"{index}.tif"), pixels)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(copy, range(12)))


@pytest.mark.parametrize("library", ["", "libvips.so.42"], ids=["pyvips-binary", "system"])
def test_a_forked_child_works_or_says_why_not(library):
    Image.fromarray(pixels := noise(9, 9, 3)).save("in.png")
    program = """import os, crosswarp as cw
cw.image.process("in.png", "parent.png", "pixel")
os.wait() if os.fork() else cw.image.process("in.png", "child.png", "pixel")"""
    variables = {"PYTHONPATH": str(BUILD_DIR / "python"), "CROSSWARP_LIBVIPS": library}
    errors = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", program],
        env=os.environ | variables,
        stderr=subprocess.STDOUT,
        timeout=TIMEOUT,
    )
    if library:
        assert b"start workers with 'spawn'" in errors
    else:
        np.testing.assert_array_equal(pixels_of("child.png"), pixels)


def test_the_command_takes_numbers_and_an_expression_file(crosswarp):
    Image.fromarray(np.uint8([[10, 20]])).save("in.png")
    Path("gain.metal").write_text("\ufeff// Brightens.\r\npixel * gain + lift / 255\r\n")
    crosswarp.output("image in.png out.png gain=2.5 --expr-file gain.metal lift=-5")
    assert pixels_of("out.png").tolist() == [[20, 45]]
    Path("wide.metal").write_text("pixel", encoding="utf-16")
    for arguments, message in [
        ("", "one of --expr and --expr-file, but got neither"),
        ("--expr-file absent", "cannot read 'absent'"),
        ("--expr-file .", "Is a directory"),
        ("--expr-file wide.metal", "expected UTF-8 text"),
        ("--expr pixel a=1 a=2", "a is given twice"),
        ("--expr pixel a=one", "a=one"),
        ("--expr pixel --radius 1e10", "--radius: 1e10 is too large"),
    ]:
        assert message in crosswarp.error(f"image in.png out.png {arguments}")
