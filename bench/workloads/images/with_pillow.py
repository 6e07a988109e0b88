"""with_pillow.py gain|formula|blur IN OUT: the image jobs in Pillow and NumPy."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import PIL
from PIL import Image, ImageFilter

QUALITY = 85
COMPRESSION = 3  # At the default, 6, Pillow takes half a minute over the rows that it has filtered.


def gain(image: Image.Image) -> Image.Image:
    return image.point(lambda value: min(max(round(value * 1.1 - 0.05 * 255), 0), 255))


def formula(image: Image.Image) -> Image.Image:
    saturation = 1.4 * np.eye(3) - 0.4 * np.array([[0.299, 0.587, 0.114]] * 3)
    pixels: Any = np.asarray(image, np.float32) @ (1.1 * saturation.T).astype(np.float32)
    pixels += 0.5 - 0.05 * 255
    return Image.fromarray(pixels.clip(0, 255, out=pixels).astype(np.uint8))


def blur(image: Image.Image) -> Image.Image:
    return image.filter(ImageFilter.BoxBlur(1))


JOBS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "gain": gain,
    "formula": formula,
    "blur": blur,
}

if __name__ == "__main__" and len(sys.argv) == 1:
    print(f"Pillow {PIL.__version__} with NumPy {np.__version__}")
elif __name__ == "__main__":
    result = JOBS[sys.argv[1]](Image.open(sys.argv[2]))
    result.save(sys.argv[3], quality=QUALITY, compress_level=COMPRESSION)
