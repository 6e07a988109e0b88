"""Runs a Metal expression on each pixel of an image, in the memory of a few strips."""

import functools
import os
from collections.abc import Callable
from typing import Any

from crosswarp import _checks, _core, _libvips
from crosswarp._errors import LaunchError
from crosswarp._interop import number_of

__all__ = ["process"]


def process(
    input: Any,
    output: Any = None,
    expression: str | os.PathLike[str] | None = None,
    *,
    radius: int = 0,
    edge: str = "clamp",
    channels: str = "auto",
    quality: int | None = None,
    compression: int | None = None,
    page: int | None = None,
    max_pixels: int = _core.default_max_pixels,
    device: str | None = None,
    progress: Callable[[float], object] | None = None,
    **numbers: float,
) -> Any:
    """Evaluates `expression` for each pixel of `input`, and writes the result to `output`.

    Each of the two is a file's name (PNG, JPEG, TIFF or WebP) or an array of shape (height, width)
    or (height, width, channels). With no output, as in `process(array, "1 - pixel.rgb")`, a new
    array is returned. An output file is replaced only if all goes well.

    The expression, or block of statements, is Metal source, or a `Path` to it. It sees `pixel` and
    `at(dx, dy)`, which are float4 RGBA from 0 to 1; the ints `x`, `y`, `width`, `height` and
    `radius`; and each other keyword as a float. It gives a float, a float3 or a float4.

    radius: the farthest that `at` reaches on either axis.
    edge: what lies outside the image: "clamp", "zero" or "mirror".
    channels: the output's: "auto", "grey", "grey-alpha", "rgb" or "rgba".
    quality: 1 to 100, for JPEG and lossy WebP.
    compression: 0 to 9, for PNG and TIFF.
    page: which page or frame to read, from 0, if the file has several.
    max_pixels: a file that claims more is refused.
    progress: called with the share that is done, which rises to 1. If it raises, the work stops.
    """
    if expression is None:
        output, expression = None, output
    if progress is not None and not callable(progress):
        _checks.refuse("progress", "a function", progress)
    options = {
        "radius": _integer("radius", radius),
        "edge": _checks.text("edge", edge),
        "numbers": {_checks.text("a name", n): _real(n, value) for n, value in numbers.items()},
        "channels": _checks.text("channels", channels),
        "quality": None if quality is None else _integer("quality", quality),
        "compression": None if compression is None else _integer("compression", compression),
        "page": None if page is None else _integer("page", page),
        "max_pixels": _integer("max_pixels", max_pixels, bits=64),
        "device": "" if device is None else _checks.text("device", device),
    }
    images = _file_or_array("input", input), _file_or_array("output", output)
    result = _core.process_image(*images, _source(expression), progress, options)
    return result if output is None else None if isinstance(images[1], bytes) else output


def _integer(what: str, value: Any, bits: int = 32) -> int:
    number = number_of(value)
    if not isinstance(number, int | float) or number % 1 != 0 or abs(number) >= 2 ** (bits - 1):
        _checks.refuse(what, f"a whole number that fits {bits} bits", value)
    return int(number)


def _real(name: str, value: object) -> float:
    number = number_of(value)
    if not isinstance(number, int | float) or (isinstance(number, int) and abs(number) >= 2**128):
        _checks.refuse(f"'{name}' is no option, so it names a number, and", "a float", value)
    return float(number)


def _source(expression: object) -> str:
    if not isinstance(expression, os.PathLike):
        return _checks.text("expression", expression)
    try:
        with open(expression, encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, ValueError) as error:
        raise LaunchError(f"cannot read the expression in '{expression}': {error}") from error


def _file_or_array(what: str, image: object) -> object:
    if isinstance(image, list | tuple):
        _checks.refuse(what, "a file's name or an array", image)
    if not isinstance(image, str | bytes | os.PathLike):
        return image
    _prefer_own_libvips()
    return _checks.path(what, image)


@functools.cache
def _prefer_own_libvips() -> None:
    if library := _libvips.find():
        _core.prefer_libvips(os.fsencode(library))
