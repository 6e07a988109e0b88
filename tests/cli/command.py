"""Runs the built `crosswarp` command."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("CROSSWARP_BUILD_DIR", ROOT / "build")).resolve()
PROGRAM = BUILD_DIR / "bin" / "crosswarp"
TIMEOUT = 120

# These stand for files in a command line.
PLACES = {
    "INVERSE_SQRT": ROOT / "examples" / "inverse_sqrt.metal",
    "CUDA": ROOT / "tests" / "python" / "kernels.cu",
    "KERNELS": ROOT / "tests" / "cli" / "kernels.metal",
}


def build_setting(name: str) -> str:
    """A variable of the build's CMake cache."""
    cache = (BUILD_DIR / "CMakeCache.txt").read_text()
    return dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE))[name]


def with_stand_in_driver(**variables: str) -> dict[str, str]:
    """An environment whose programs find the stand-in in place of NVIDIA's driver."""
    folders = [str(BUILD_DIR / "tests" / "stand-in"), os.environ.get("LD_LIBRARY_PATH")]
    return os.environ | {"LD_LIBRARY_PATH": ":".join(filter(None, folders))} | variables


def words(line: str) -> list[str]:
    return [str(PROGRAM), *(str(PLACES.get(word, word)) for word in shlex.split(line))]


def keep(metal_type: str) -> str:
    """The start of a command line for a kernel that leaves its array `x` as it is."""
    return f"run KERNELS --kernel 'keep<{metal_type}>' --total-threads 1"


class Command:
    def run(self, line: str, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            words(line), stderr=subprocess.PIPE, text=True, timeout=TIMEOUT, check=False, **options
        )
        assert result.returncode == status, result.stderr
        return result

    def output(self, line: str, **options: Any) -> str:
        """What a command prints when it succeeds with no note."""
        result = self.run(line, **options)
        assert result.stderr == ""
        return result.stdout

    def error(self, line: str, status: int = 2, **options: Any) -> str:
        """The message of a command that fails and prints nothing else."""
        result = self.run(line, status, **options)
        assert not result.stdout
        return result.stderr
