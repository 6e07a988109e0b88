"""Finds a libvips that belongs to this Python environment."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

_LINUX_NAMES = ("pyvips_binary.libs/libvips*.so*", "libvips.so.42")
_MACOS_NAMES = ("pyvips_binary.dylibs/libvips*.dylib", "libvips.42.dylib")


def find() -> Path | None:
    """That of pyvips-binary, which `crosswarp[image]` brings, else that of a conda environment."""
    bundled, own = _MACOS_NAMES if sys.platform == "darwin" else _LINUX_NAMES
    extension = PathFinder.find_spec("_libvips")
    if extension and extension.origin:
        for library in Path(extension.origin).parent.glob(bundled):
            return library
    library = Path(sys.prefix, "lib", own)
    return library if library.exists() else None
