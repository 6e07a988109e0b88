"""The time and the peak memory of a command, from its start to its end."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_bytes: float


def cost_of(command: Sequence[str | os.PathLike[str]], variables: Mapping[str, str] = {}) -> Cost:
    """Raises CalledProcessError if the command fails.

    A process's peak starts at its parent's, so a small process in between starts the command.
    """
    result = subprocess.run(
        [sys.executable, "-I", "-S", __file__, *command],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=True,
    )
    return Cost(*map(float, result.stdout.split()[-2:]))


if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(time.perf_counter() - start, usage.ru_maxrss * 1024)
    sys.exit(status != 0)
