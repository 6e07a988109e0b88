"""make_pictures.py FOLDER: makes the pictures of docs/images.md."""

import sys
from pathlib import Path

import crosswarp as cw

examples, folder = Path(__file__).parent, Path(sys.argv[1])
blank = memoryview(bytes(160 * 240 * 3)).cast("B", (160, 240, 3))
sunset = folder / "sunset.png"

cw.image.process(blank, sunset, examples / "sunset.metal")
cw.image.process(sunset, folder / "grey.png", examples / "grey.metal")
cw.image.process(sunset, folder / "blur.png", examples / "blur.metal", radius=4)
cw.image.process(sunset, folder / "edges.png", examples / "edges.metal", radius=1)
cw.image.process(sunset, folder / "vignette.png", examples / "vignette.metal", strength=2.2)
