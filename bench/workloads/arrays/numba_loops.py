"""Parallel loops, which Numba may rearrange as it likes."""

from typing import Any

import numba
import numpy as np

parallel: Any = numba.njit(parallel=True, fastmath=True)
prange: Any = numba.prange


def _fused_map(a: Any, b: Any, c: Any, out: Any) -> Any:
    for i in prange(out.size):
        out[i] = a[i] * b[i] + np.sin(c[i])
    return out


def _row_totals(x: Any, out: Any) -> Any:
    for row in prange(x.shape[0]):
        total = np.float32(0)
        for column in range(x.shape[1]):
            total += x[row, column]
        out[row] = total
    return out


def _total(x: Any, _: Any) -> Any:
    flat = x.ravel()
    total = np.float32(0)
    for i in prange(flat.size):
        total += flat[i]
    return total


def _column_totals(x: Any, out: Any) -> Any:
    bands = numba.get_num_threads()
    partial = np.zeros((bands, x.shape[1]), x.dtype)
    for band in prange(bands):
        own = partial[band]
        for row in range(band * len(x) // bands, (band + 1) * len(x) // bands):
            for column in range(x.shape[1]):
                own[column] += x[row, column]
    out[:] = partial.sum(axis=0)
    return out


fused_map, total = parallel(_fused_map), parallel(_total)
row_totals, column_totals = parallel(_row_totals), parallel(_column_totals)
