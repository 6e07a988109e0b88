"""libvips is loaded only for files, and is as we declare it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR, ROOT, build_setting
from tests.image.pictures import smooth
from tests.install.programs import output_of


def test_our_declarations_match_its_headers():
    roots = [ROOT / ".deps/libvips-headers/usr", ROOT / ".deps/toolchain", Path("/usr")]
    root = next((root for root in roots if (root / "include/vips/vips.h").exists()), None)
    if root is None:
        pytest.skip("libvips's headers are not installed; ./dev test fetches them")
    folders = [root / "include", root / "include/glib-2.0", *root.glob("lib*/*/glib-2.0/include")]
    folders += [*root.glob("lib*/glib-2.0/include"), ROOT / "src"]
    check = Path(__file__).with_name("declarations.cc")
    compiler = [build_setting("CMAKE_CXX_COMPILER"), "-std=c++20", "-fsyntax-only"]
    output_of(*compiler, *(f"-I{folder}" for folder in folders), check)


@pytest.mark.parametrize(
    ("library", "cause"), [("absent.so", "could not be loaded"), ("libm.so.6", "has no function")]
)
def test_without_it_a_file_is_an_error_that_names_the_remedy(crosswarp, library, cause):
    smooth(4, 4).save("in.png")
    variables = os.environ | {"CROSSWARP_LIBVIPS": library}
    message = crosswarp.error("image in.png out.png --expr pixel", status=1, env=variables)
    assert cause in message
    assert "pip install 'crosswarp[image]'" in message


def test_arrays_do_not_load_it():
    program = """import crosswarp as cw
assert cw.image.process(memoryview(b"ab").cast("B", (1, 2)), "pixel").tolist() == [[97, 98]]
assert "vips" not in open("/proc/self/maps").read()"""
    variables = os.environ | {"PYTHONPATH": str(BUILD_DIR / "python")}
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)
