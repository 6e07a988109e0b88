"""The pictures of docs/images.md are what the examples make, and the examples are right."""

import sys

import numpy as np

from tests.cli.command import BUILD_DIR, ROOT
from tests.image.pictures import box_blur, distance, pixels_of, shifted
from tests.install.programs import EXAMPLES, output_of


def test_the_pictures_are_current_and_right(tmp_path):
    script = EXAMPLES / "images/make_pictures.py"
    output_of(sys.executable, script, tmp_path, PYTHONPATH=str(BUILD_DIR / "python"))
    made = {file.stem: pixels_of(file) for file in tmp_path.glob("*.png")}
    for file in (ROOT / "docs/images").iterdir():
        assert distance(made[file.stem], pixels_of(file)) <= 8, f"run {script} docs/images"

    sunset = made["sunset"].astype(float)
    y, x = np.indices(sunset.shape[:2])
    offsets = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    across = sum(dx * (2 - abs(dy)) * shifted(sunset, dx, dy, "clamp") for dx, dy in offsets)
    down = sum(dy * (2 - abs(dx)) * shifted(sunset, dx, dy, "clamp") for dx, dy in offsets)
    expected = {
        "grey": sunset @ [0.299, 0.587, 0.114],
        "blur": box_blur(sunset, 4, "clamp"),
        "edges": np.hypot(across, down),
        "vignette": sunset * (1 - 2.2 * ((x / 240 - 0.5) ** 2 + (y / 160 - 0.5) ** 2))[..., None],
    }
    for name, pixels in expected.items():
        assert distance(made[name], pixels.clip(0, 255)) <= 0.501, name
