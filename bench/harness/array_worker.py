"""One array library's process. It imports no other, so that it also runs beside PyTorch."""

import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.harness.job import Array, Output
from bench.harness.python_worker import sample, serve

Run = Callable[[], Any]
MODULES = {"ours": "crosswarp", "mlx": "mlx.core", "hand": "bench.workloads.indexed.c_loops"}


@dataclass
class Case:
    """One row's data, and each library's way to its result."""

    arrays: Sequence[Array]
    expected: Output
    """What the first run must give."""
    ways: Mapping[str, Callable[..., Run]]
    """By contender or family. Each takes the library's module, then the arrays as its own."""


class Worker:
    def __init__(self, contender: str) -> None:
        self._contender = contender
        self._family = contender.partition("_")[0]

    def _module(self) -> Any:
        return importlib.import_module(MODULES.get(self._family, self._family))

    def describe(self) -> str:
        module = self._module()
        return f"{module.__name__} {module.__version__}"

    def prepare_case(self, name: str) -> None:
        """`name` is "module:function", and any whole numbers that the function takes."""
        place, *numbers = name.split()
        package, _, function = place.partition(":")
        case: Case = getattr(importlib.import_module(package), function)(*map(int, numbers))
        module = self._module()
        adopt = {"torch": "from_numpy", "mlx": "array"}.get(self._family)
        arrays = [getattr(module, adopt)(a) for a in case.arrays] if adopt else case.arrays
        run = (case.ways.get(self._contender) or case.ways[self._family])(module, *arrays)
        case.expected.check(np.asarray(run()).ravel())
        self._run = (lambda: module.eval(run())) if self._family == "mlx" else run

    def sample(self, seconds: float, batch: int) -> list[float]:
        return sample(self._run, seconds, batch)


if __name__ == "__main__":
    serve(Worker(os.environ["BENCH_CONTENDER"]))
