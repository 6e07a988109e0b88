"""Runs a script or a module as `python` does, with MLX patched."""

import os
import runpy
import sys
from typing import NoReturn

from . import install

USAGE = """\
usage: python -m crosswarp.mlx SCRIPT [ARGUMENT ...]
       python -m crosswarp.mlx -m MODULE [ARGUMENT ...]

Runs an MLX program whose custom Metal kernels then work without a Mac."""


def wrong_call(message: str) -> NoReturn:
    print(f"crosswarp.mlx: {message}\n{USAGE}", file=sys.stderr)
    sys.exit(2)


def install_or_exit() -> None:
    try:
        install()
    except ImportError as error:
        sys.exit(str(error))


def run_module(arguments: list[str]) -> None:
    if not arguments:
        wrong_call("-m needs a module's name")
    install_or_exit()
    sys.argv = arguments
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    except ImportError as error:
        # The program's own import errors keep their traceback.
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        if trace and trace.tb_frame.f_globals is vars(runpy):
            sys.exit(f"crosswarp.mlx: {error}")
        raise


def run_script(arguments: list[str]) -> None:
    script = arguments[0]
    if not os.access(script, os.R_OK):
        wrong_call(f"cannot read the script '{script}'")
    install_or_exit()
    sys.argv = arguments
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    runpy.run_path(os.path.abspath(script), run_name="__main__")


def main(arguments: list[str]) -> None:
    if not arguments:
        wrong_call("give a script or a module")
    elif arguments[0] in ("-h", "--help"):
        print(USAGE)
    elif arguments[0] == "-m":
        run_module(arguments[1:])
    elif arguments[0].startswith("-"):
        wrong_call(f"there is no option '{arguments[0]}'; Python's own go before -m crosswarp.mlx")
    else:
        run_script(arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
