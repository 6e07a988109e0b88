"""The `crosswarp` that pip puts on the PATH: it becomes the program that the wheel holds."""

import os
import signal
import sys
from pathlib import Path

from crosswarp import _libvips


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    needs_libvips = sys.argv[1:2] == ["image"] and not os.environ.get("CROSSWARP_LIBVIPS")
    if needs_libvips and (library := _libvips.find()):
        os.environ["CROSSWARP_LIBVIPS"] = str(library)
    program = str(Path(__file__).parent / "bin" / "crosswarp")
    os.execv(program, [program, *sys.argv[1:]])
