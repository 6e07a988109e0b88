"""Finds a libvips that belongs to this Python environment."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path


def find() -> Path | None:
    """That of pyvips-binary, which `crosswarp[image]` brings, else that of a conda environment."""
    extension = PathFinder.find_spec("_libvips")
    if extension and extension.origin:
        for library in Path(extension.origin).parent.glob("pyvips_binary.libs/libvips*.so*"):
            return library
    library = Path(sys.prefix, "lib", "libvips.so.42")
    return library if library.exists() else None
