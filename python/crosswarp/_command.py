"""The `crosswarp` that pip puts on the PATH: it becomes the program that the wheel holds."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(Path(__file__).parent / "bin" / "crosswarp")
    os.execv(program, [program, *sys.argv[1:]])
