"""`map` and `map_reduce`."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from crosswarp import _core
from crosswarp._dask import blocks
from crosswarp._dask.blocks import Key, Shape
from crosswarp._errors import LaunchError


@dataclass(frozen=True)
class Formula:
    """An expression, and all of its call but the arrays' blocks."""

    expression: str
    operands: dict[str, Any]
    """None stands for an array."""
    dtype: object
    device: str | None

    @classmethod
    def of(
        cls, text: str, operands: dict[str, Any], dtype: object, device: str | None
    ) -> "Formula":
        return cls(text, operands | dict.fromkeys(blocks.arrays_among(operands)), dtype, device)

    def operands_with(self, arrays: tuple[Any, ...]) -> dict[str, Any]:
        given = iter(arrays)
        return {name: next(given) if v is None else v for name, v in self.operands.items()}

    def map(self, *arrays: Any) -> Any:
        return _core.map(self.expression, self.operands_with(arrays), None, self.dtype, self.device)

    def reduce(self, reduction: str, axes: Shape, *arrays: Any) -> Any:
        operands = self.operands_with(arrays)
        return _core.map_reduce(
            self.expression, reduction, operands, axes, True, None, self.dtype, self.device
        )


def map(
    expression: str, named: dict[str, Any], out: object, dtype: object, device: str | None
) -> Any:
    blocks.refuse_out("map", out)
    operands = {name: blocks.chunked(value) for name, value in named.items()}
    sample = _core.map(expression, blocks.stand_ins(operands), None, dtype, "cpu")
    arrays = blocks.arrays_among(operands)
    _check_broadcast("map", arrays)
    axes = tuple(range(sample.ndim))
    pairs = [part for a in arrays.values() for part in (a, axes[len(axes) - a.ndim :])]
    function = Formula.of(expression, operands, dtype, device).map
    return da.blockwise(
        function, axes, *pairs, token="map", meta=np.empty((0,) * sample.ndim, sample.dtype)
    )


def map_reduce(
    expression: str,
    reduction: str,
    named: dict[str, Any],
    axis: Any,
    keepdims: bool,
    out: object,
    dtype: object,
    device: str | None,
) -> Any:
    blocks.refuse_out("map_reduce", out)
    operands = {name: blocks.chunked(value) for name, value in named.items()}
    stand_ins = blocks.stand_ins(operands)
    sample = _core.map_reduce(expression, reduction, stand_ins, axis, keepdims, None, dtype, "cpu")
    arrays = blocks.arrays_among(operands)
    blocks.require_known_chunks("map_reduce", arrays)
    _check_broadcast("map_reduce", arrays)
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    if 0 in shape:
        empty = {n: np.broadcast_to(stand_ins[n], a.shape) for n, a in arrays.items()}
        arguments = (expression, reduction, stand_ins | empty, axis, keepdims, None, dtype, "cpu")
        return da.from_array(np.asarray(_core.map_reduce(*arguments)))

    every = np.arange(len(shape))
    axes = tuple(sorted((every if axis is None else every[np.ravel(axis).astype(int)]).tolist()))
    if reduction in ("sum", "prod") and sample.dtype.name in ("float16", "bfloat16"):
        dtype = "float32"
    formula = Formula.of(expression, operands, dtype, device)
    if reduction in ("argmin", "argmax"):
        values = _core.map(expression, stand_ins, None, dtype, "cpu").dtype
        pair = np.dtype([("value", values), ("index", sample.dtype)])
        reduce_block = partial(_best_in_block, formula, reduction, axes, shape, pair)
        combine = partial(_best_of, reduction)
    else:
        reduce_block = partial(_reduce_block, formula, reduction, axes)
        combine = partial(_combine, reduction)

    chunks = blocks.common_chunks(shape, list(arrays.values()))
    inputs = [blocks.cut_as(array, chunks) for array in arrays.values()]
    graph = blocks.Graph("map_reduce", formula, reduction, axes, inputs)
    partials: defaultdict[Shape, list[Key]] = defaultdict(list)
    for position, origin, _ in blocks.blocks_of(chunks):
        keys = (blocks.key_at(array, position) for array in inputs)
        place = tuple(0 if axis in axes else at for axis, at in enumerate(position))
        partials[place].append(graph.step("reduce", partial(reduce_block, origin), *keys))
    for place, parts in partials.items():
        graph.block(place, partial(_finish, combine, sample.dtype), *graph.fewer(combine, parts))
    cuts = tuple((1,) if axis in axes else each for axis, each in enumerate(chunks))
    result = graph.array(cuts, sample.dtype, inputs)
    return result if keepdims else result.squeeze(axes)


def _check_broadcast(operation: str, arrays: dict[str, Any]) -> None:
    for (first, a), (second, b) in itertools.combinations(arrays.items(), 2):
        for m, n in zip(a.shape[::-1], b.shape[::-1], strict=False):
            if m != n and 1 not in (m, n) and not math.isnan(m + n):
                raise LaunchError(
                    f"{operation}: '{first}' has shape {a.shape} and '{second}' has shape "
                    f"{b.shape}, which do not broadcast"
                )


def _reduce_block(formula: Formula, reduction: str, axes: Shape, _: Shape, *arrays: Any) -> Any:
    return formula.reduce(reduction, axes, *arrays)


def _best_in_block(
    formula: Formula,
    reduction: str,
    axes: Shape,
    shape: Shape,
    dtype: Any,
    origin: Shape,
    *arrays: Any,
) -> Any:
    """The best values, and their indices in the whole array, counted flat over `axes`."""
    flat = formula.reduce(reduction, axes, *arrays)
    best = np.zeros(flat.shape, dtype)
    best["value"] = formula.reduce(reduction.removeprefix("arg"), axes, *arrays)
    own_shape = np.broadcast_shapes(*(array.shape for array in arrays))
    step = 1
    for axis in axes[::-1]:
        flat, index = np.divmod(flat, own_shape[axis])
        best["index"] += (index + origin[axis]) * step
        step *= shape[axis]
    return best


def _combine(reduction: str, *parts: Any) -> Any:
    return _core.map_reduce("x", reduction, {"x": np.stack(parts)}, 0, False, None, None, "cpu")


def _best_of(reduction: str, *parts: Any) -> Any:
    """As in NumPy, a NaN wins, and the first of equals does."""
    values, indices = np.stack([p["value"] for p in parts]), np.stack([p["index"] for p in parts])
    best = np.empty_like(parts[0])
    best["value"] = _combine(reduction.removeprefix("arg"), *values)
    wins = (values == best["value"]) | (values != values)
    best["index"] = indices.min(0, where=wins, initial=np.iinfo(indices.dtype).max)
    return best


def _finish(combine: Any, dtype: Any, *parts: Any) -> Any:
    total = combine(*parts)
    with np.errstate(over="ignore"):
        return (total["index"] if total.dtype.names else total).astype(dtype)
