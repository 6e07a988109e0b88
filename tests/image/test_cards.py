"""The kernels as PTX, on the stand-in for NVIDIA's driver."""

import sys

import numpy as np
import pytest
from PIL import Image

from tests.cli.command import BUILD_DIR
from tests.image.pictures import BOX, box_blur, distance, noise, pixels_of
from tests.install.programs import output_of

PROGRAM = """import sys, crosswarp as cw
cw.image.process("in.png", "file.png", sys.argv[1], radius=1, edge="mirror", device="cuda")
on_card = cw.to_device(cw.image.process("in.png", "pixel"), "cuda")
negative = cw.image.process(on_card, "1 - at(0, 0)", radius=2)
print(negative.device)
cw.image.process(negative, "array.png", "pixel")
try:
    cw.image.process(on_card, "at(0, x)")
except cw.KernelFault as fault:
    print(fault)"""


@pytest.mark.usefixtures("crosswarp")
def test_files_and_a_cards_arrays_are_processed_there():
    Image.fromarray(pixels := noise(11, 130, 3)).save("in.png")
    folders = {"PYTHONPATH": "python", "LD_LIBRARY_PATH": "tests/stand-in"}
    variables = {name: str(BUILD_DIR / folder) for name, folder in folders.items()}
    printed = output_of(sys.executable, "-c", PROGRAM, BOX, **variables)
    assert printed.startswith("cuda:0\nthe expression read at(0, ")
    assert distance(pixels_of("file.png"), box_blur(pixels, 1, "mirror")) <= 0.501
    np.testing.assert_array_equal(pixels_of("array.png"), 255 - pixels)
