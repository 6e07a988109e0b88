"""Numba's ways to scatter and gather. They check no bounds."""

import timeit
from functools import partial
from typing import Any

import numba
import numpy as np

from bench.workloads.arrays.numba_loops import parallel, prange


def _scatter_serially(y: Any, refs: Any, x: Any) -> Any:
    for i in range(refs.size):
        y[refs[i]] += x[i]
    return y


def _scatter_by_tables(y: Any, refs: Any, x: Any) -> Any:
    parts = numba.get_num_threads()
    tables = np.zeros((parts, y.size + 1024), y.dtype)  # No two share a page.
    for part in prange(parts):
        own = tables[part]
        for i in range(part * refs.size // parts, (part + 1) * refs.size // parts):
            own[refs[i]] += x[i]
    for k in prange(y.size):
        for part in range(parts):
            y[k] += tables[part, k]
    return y


def _gather(out: Any, refs: Any, y: Any) -> Any:
    for i in prange(refs.size):
        out[i] = y[refs[i]]
    return out


def quickest_scatter(y: Any, refs: Any, x: Any) -> Any:
    def seconds(loop: Any) -> float:
        return min(timeit.repeat(partial(loop, y.copy(), refs, x), number=1, repeat=4))

    return min([numba.njit(_scatter_serially), parallel(_scatter_by_tables)], key=seconds)


gather = parallel(_gather)
