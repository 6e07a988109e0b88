"""Calls the loops of c_loops.cpp, which the benchmark's build makes into a library."""

import ctypes
import os
from typing import Any

from bench.harness.array_worker import Run

__version__ = "-O3 -march=native"


def bound(name: str, target: Any, refs: Any, source: Any) -> Run:
    function = getattr(ctypes.CDLL(os.environ["BENCH_C_LOOPS"]), name)
    function.restype = None
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (target, refs, source)]
    count = ctypes.c_long(refs.size)
    return lambda: function(*pointers, count) or target
