"""Operands as chunked arrays, and graphs of tasks on their blocks."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from crosswarp import _core
from crosswarp._errors import LaunchError

Shape = tuple[int, ...]
Chunks = tuple[Shape, ...]
Key = tuple[Any, ...]

_FAN_IN = 4


def chunked(value: Any, chunks: object = "auto") -> Any:
    """A Dask array of any library's array. Numbers and 0-d arrays stay as they are."""
    if isinstance(value, da.Array):
        return value
    if isinstance(value, int | float | complex) or getattr(value, "shape", None) == ():
        return value
    return da.from_array(np.asarray(_core.asarray(value)), chunks)


def arrays_among(operands: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in operands.items() if isinstance(value, da.Array)}


def stand_ins(operands: Mapping[str, Any]) -> dict[str, Any]:
    """One element for each array. A call on them gives the dtype, and any error at once."""
    arrays = arrays_among(operands)
    return {**operands, **{name: np.ones((1,) * a.ndim, a.dtype) for name, a in arrays.items()}}


def refuse_out(operation: str, out: object) -> None:
    if out is not None:
        raise LaunchError(
            f"{operation}: with a Dask array the result is lazy, so there is no out=; "
            "write it with dask.array.store"
        )


def require_known_chunks(operation: str, arrays: Mapping[str, Any]) -> None:
    for name, array in arrays.items():
        if any(map(math.isnan, array.shape)):
            raise LaunchError(
                f"{operation}: '{name}' has chunks of unknown size; call its compute_chunk_sizes()"
            )


def broadcasts_to(shape: Shape, target: Shape) -> bool:
    pairs = zip(shape[::-1], target[::-1], strict=False)
    return len(shape) <= len(target) and all(length in (1, wanted) for length, wanted in pairs)


def common_chunks(shape: Shape, arrays: Sequence[Any]) -> Chunks:
    """Cuts each axis wherever one of the arrays, which broadcast to `shape`, is cut."""
    chunks = []
    for back, length in enumerate(shape[::-1], 1):
        ends = {length}
        for array in arrays:
            if back <= array.ndim and array.shape[-back] == length:
                ends.update(end for end in itertools.accumulate(array.chunks[-back]) if end)
        chunks.append(tuple(b - a for a, b in itertools.pairwise([0, *sorted(ends)])))
    return tuple(chunks[::-1])


def cut_as(array: Any, chunks: Chunks) -> Any:
    """The array with as many axes as `chunks`, and cut alike but where it is broadcast."""
    if missing := len(chunks) - array.ndim:
        array = array[(None,) * missing]
    pairs = zip(array.shape, chunks, strict=True)
    return array.rechunk(tuple(cuts if length == sum(cuts) else (1,) for length, cuts in pairs))


def key_at(array: Any, position: Shape) -> Key:
    """Of the block at a position, in an array that `cut_as` gave."""
    pairs = zip(position, array.numblocks, strict=True)
    return (array.name, *(at if count > 1 else 0 for at, count in pairs))


def blocks_of(chunks: Chunks) -> Iterator[tuple[Shape, Shape, Shape]]:
    """Each block's position among the blocks, its first element's indices, and its shape."""
    starts = [(0, *itertools.accumulate(cuts)) for cuts in chunks]
    for position in itertools.product(*(range(len(cuts)) for cuts in chunks)):
        origin = tuple(starts[axis][at] for axis, at in enumerate(position))
        yield position, origin, tuple(chunks[axis][at] for axis, at in enumerate(position))


class Graph:
    """The tasks that make one array. `identity` is all that they depend on."""

    def __init__(self, operation: str, *identity: object) -> None:
        self._name = f"{operation}-{tokenize(*identity)}"
        self._tasks: dict[Any, Any] = {}

    def step(self, label: str, function: Callable[..., Any], *inputs: Key) -> Key:
        """Constants are bound in `function`, where Dask cannot take them for keys."""
        key = (f"{label}-{self._name}", len(self._tasks))
        self._tasks[key] = (function, *inputs)
        return key

    def fewer(self, combine: Callable[..., Any], parts: list[Key]) -> list[Key]:
        """Combines the parts in a tree, in their order, until one task can hold those left."""
        while len(parts) > _FAN_IN:
            groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
            parts = [self.step("combine", combine, *group) for group in groups]
        return parts

    def block(self, position: Shape, function: Callable[..., Any], *inputs: Key) -> None:
        self._tasks[(self._name, *position)] = (function, *inputs)

    def array(self, chunks: Chunks, dtype: Any, inputs: Sequence[Any]) -> Any:
        graph = HighLevelGraph.from_collections(self._name, self._tasks, inputs)
        meta = np.empty((0,) * len(chunks), dtype)
        return da.Array(graph, self._name, chunks, meta=meta)
