"""Each library writes to an array that exists already, but MLX, which reuses its own buffers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.harness.array_worker import Case, Run
from bench.harness.job import Output, exactly_summable, random_floats

SIDE = 4096


def fused_map() -> Case:
    a, b, c = random_floats((3, SIDE * SIDE), -4, 4)
    expected = Output(a * b + np.sin(c), np.float32, absolute=4e-6)

    def ours(cw: Any, a: Any, b: Any, c: Any, out: Any) -> Run:
        return lambda: cw.map("a * b + sin(c)", a=a, b=b, c=c, out=out)

    def numpy(_: Any, a: Any, b: Any, c: Any, out: Any) -> Run:
        product = np.empty_like(out)
        return lambda: np.add(np.multiply(a, b, out=product), np.sin(c, out=out), out=out)

    def torch(torch: Any, a: Any, b: Any, c: Any, out: Any) -> Run:
        return lambda: torch.sin(c, out=out).addcmul_(a, b)

    def mlx(mx: Any, a: Any, b: Any, c: Any, _: Any) -> Run:
        compiled = mx.compile(lambda a, b, c: a * b + mx.sin(c))
        return lambda: compiled(a, b, c)

    ways = {"ours": ours, "numpy": numpy, "torch": torch, "mlx": mlx, "numba": _loops("fused_map")}
    return Case([a, b, c, expected.before_launch()], expected, ways)


def total() -> Case:
    return _sum(None, "total")


def column_totals() -> Case:
    return _sum(0, "column_totals")


def row_totals() -> Case:
    return _sum(1, "row_totals")


def _sum(axis: int | None, loops: str) -> Case:
    x = exactly_summable(SIDE * SIDE).reshape(SIDE, SIDE)
    expected = Output(np.asarray(x.sum(axis, np.float64)), np.float32)
    axes = (0, 1) if axis is None else axis
    ways: dict[str, Callable[..., Run]] = {
        "ours": lambda cw, x, out: lambda: cw.map_reduce("x", "sum", axis=axis, x=x, out=out),
        "numpy": lambda _, x, out: lambda: x.sum(axis, out=out),
        "torch": lambda torch, x, out: lambda: torch.sum(x, axes, out=out),
        "mlx": lambda _mx, x, _out: lambda: x.sum(axis),
        "numba": _loops(loops),
    }
    return Case([x, expected.before_launch().reshape(expected.expected.shape)], expected, ways)


def _loops(name: str) -> Callable[..., Run]:
    def way(_: Any, *arrays: Any) -> Run:
        from bench.workloads.arrays import numba_loops

        function = getattr(numba_loops, name)
        return lambda: function(*arrays)

    return way
