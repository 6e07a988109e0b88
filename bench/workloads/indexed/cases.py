"""Indices are int32, but for PyTorch, whose quickest calls take int64 and get them ready-made."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness.array_worker import Case, Run
from bench.harness.job import Array, Output, exactly_summable, random_floats

DISTRIBUTIONS = ["random", "sorted", "hot", "zipf"]
NAIVE_KERNEL = Path(__file__).parents[1] / "scatter_add/kernel.metal"


def _indices(count: int, bins: int, distribution: str) -> Array:
    rng = np.random.default_rng(1)
    if distribution == "zipf":  # Pareto's law, rounded down, is Zipf's with the exponent 1.2.
        return ((1 - rng.random(count)) ** -5 % bins).astype(np.int32)
    refs = rng.integers(bins, size=count, dtype=np.int32)
    if distribution == "hot":
        refs[rng.random(count, np.float32) < 0.9] = bins // 2
    return np.sort(refs) if distribution == "sorted" else refs


def scatter(count: int, bins: int, distribution: int) -> Case:
    x = exactly_summable(count)
    refs = _indices(count, bins, DISTRIBUTIONS[distribution])
    expected = Output(np.bincount(refs, x, bins), np.float32, initial=0)

    def planned(cw: Any, y: Any, refs: Any, x: Any) -> Run:
        plan = cw.ScatterPlan(refs, bins)
        return lambda: cw.scatter_add(y, plan, x)

    def naive(cw: Any, y: Any, refs: Any, x: Any) -> Run:
        kernel, unsigned = cw.load(NAIVE_KERNEL)["scatter_add"], refs.view(np.uint32)
        return lambda: kernel(x, unsigned, y, count, bins, total_threads=count) or y

    def numpy(_: Any, y: Any, refs: Any, x: Any) -> Run:
        wide = refs.astype(np.intp)
        return lambda: np.add.at(y, wide, x) or y  # type: ignore[func-returns-value]

    def torch(_: Any, y: Any, refs: Any, x: Any) -> Run:
        wide = refs.long()
        return lambda: y.scatter_add_(0, wide, x)

    def numba(_: Any, y: Any, refs: Any, x: Any) -> Run:
        from bench.workloads.indexed import numba_loops

        loop = numba_loops.quickest_scatter(y, refs, x)
        return lambda: loop(y, refs, x)

    ways: dict[str, Callable[..., Run]] = {
        "ours": lambda cw, y, refs, x: lambda: cw.scatter_add(y, refs, x),
        "ours_plan": planned,
        "ours_naive": naive,
        "numpy": numpy,
        "torch": torch,
        "numba": numba,
        "mlx": lambda _, y, refs, x: lambda: y.at[refs].add(x),
        "hand": lambda loops, y, refs, x: loops.bound("scatter_add", y, refs, x),
    }
    return Case([expected.before_launch(), refs, x], expected, ways)


def gather(bins: int) -> Case:
    """The peers write to an array that exists already. Ours and MLX reuse their own buffers."""
    y, refs = random_floats(bins, 0, 1), _indices(10**7, bins, "random")
    expected = Output(y[refs], np.float32)

    def numpy(_: Any, out: Any, refs: Any, y: Any) -> Run:
        wide = refs.astype(np.intp)
        return lambda: y.take(wide, out=out, mode="wrap")  # The other modes copy `out`.

    def torch(torch: Any, out: Any, refs: Any, y: Any) -> Run:
        wide = refs.long()
        return lambda: torch.gather(y, 0, wide, out=out)

    def numba(_: Any, out: Any, refs: Any, y: Any) -> Run:
        from bench.workloads.indexed import numba_loops

        return lambda: numba_loops.gather(out, refs, y)

    ways: dict[str, Callable[..., Run]] = {
        "ours": lambda cw, _, refs, y: lambda: cw.gather(y, refs),
        "numpy": numpy,
        "torch": torch,
        "numba": numba,
        "mlx": lambda _mx, _out, refs, y: lambda: y[refs],
        "hand": lambda loops, out, refs, y: loops.bound("gather", out, refs, y),
    }
    return Case([expected.before_launch(), refs, y], expected, ways)
