"""`index_map`. Each block's task holds the parts of the arrays that it reads, edges filled in."""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from crosswarp import _core
from crosswarp._dask import blocks
from crosswarp._dask.blocks import Key, Shape
from crosswarp._dask.maps import Formula
from crosswarp._errors import LaunchError

_MAX_WHOLE_BYTES = 1 << 30

Reach = tuple[int, int | None, int]
"""One argument of one read: the array's axis, the index that it follows if any, and its offset."""


class Run(NamedTuple):
    """Neighbours along one axis of a part, which all come from one chunk."""

    chunk: int
    source: Any  # A slice or indices, within the chunk.
    target: slice


@dataclass(frozen=True)
class Reader:
    array: Any
    reaches: Sequence[Reach] | None
    """None if the task holds the whole array."""

    def ranges(self, origin: Shape, shape: Shape) -> list[range]:
        """What a block reads, on each of the array's axes."""
        ends: list[list[int]] = [[] for _ in range(self.array.ndim)]
        for axis, index, offset in self.reaches or ():
            first, count = (0, 1) if index is None else (origin[index], shape[index])
            ends[axis] += [first + offset, first + offset + count]
        return [range(min(each, default=0), max(each, default=0)) for each in ends]


def index_map(
    expression: str,
    named: dict[str, Any],
    shape: Any,
    indices: str | None,
    edge: str,
    out: object,
    dtype: object,
    device: str | None,
    overlap: int | Sequence[int] | None,
) -> Any:
    blocks.refuse_out("index_map", out)
    operands = {name: blocks.chunked(value) for name, value in named.items()}
    arrays = blocks.arrays_among(operands)
    blocks.require_known_chunks("index_map", arrays)
    shape = next(iter(arrays.values())).shape if shape is None else _integers("shape", shape)
    stand_ins, one = blocks.stand_ins(operands), (1,) * len(shape)
    sample = _core.index_map(expression, stand_ins, one, indices, edge, None, dtype, "cpu")
    reads = _core.index_map_reads(expression, stand_ins, shape, indices)
    depths = _depths(overlap, len(shape))
    _check_shapes(arrays, reads, shape, edge)

    leading = [a for name, a in arrays.items() if name not in reads or a.shape == shape]
    is_cut = any(array.shape == shape for array in leading)
    if not is_cut:
        leading.append(da.empty(shape, dtype=sample.dtype))
    chunks = blocks.common_chunks(shape, leading)
    readers = {name: _reader(name, arrays[name], reads[name], depths) for name in reads}
    inputs = {
        name: readers[name].array if name in readers else blocks.cut_as(array, chunks)
        for name, array in arrays.items()
    }
    formula = Formula.of(expression, operands, dtype, device)
    graph = blocks.Graph("index_map", formula, inputs, shape, chunks, indices, edge, depths)
    runs_of = cache(partial(_runs, edge))
    for position, origin, own_shape in blocks.blocks_of(chunks):
        keys, held = [], {}
        for name, array in inputs.items():
            if name not in readers or readers[name].reaches is None:
                keys.append(
                    blocks.key_at(array, (0,) * array.ndim if name in readers else position)
                )
                continue
            ranges = readers[name].ranges(origin, own_shape)
            _check_size(name, array, ranges, own_shape)
            keys.append(_add_part(graph, array, ranges, list(map(runs_of, array.chunks, ranges))))
            held[name] = (tuple(each.start for each in ranges), array.shape)
        place = (own_shape, indices, edge, (origin, shape), held)
        graph.block(position, partial(_compute_block, formula, place), *keys)
    return graph.array(chunks, sample.dtype, list(inputs.values()))


def _integers(role: str, given: Any) -> Shape:
    try:
        numbers = tuple(map(operator.index, given if isinstance(given, Sequence) else [given]))
    except TypeError:
        numbers = (-1,)
    if min(numbers, default=0) < 0:
        raise LaunchError(f"index_map: {role} expects whole numbers from 0 up, but got {given!r}")
    return numbers


def _depths(overlap: Any, rank: int) -> Shape | None:
    if overlap is None:
        return None
    depths = _integers("overlap", overlap) * (1 if isinstance(overlap, Sequence) else rank)
    if len(depths) != rank:
        raise LaunchError(f"index_map: overlap needs one number or {rank}, but is {overlap!r}")
    return depths


def _check_shapes(arrays: dict[str, Any], reads: dict[str, Any], shape: Shape, edge: str) -> None:
    for name, array in arrays.items():
        if name not in reads and not blocks.broadcasts_to(array.shape, shape):
            raise LaunchError(
                f"index_map: '{name}' has shape {array.shape}, which does not broadcast to {shape}"
            )
        if name in reads and array.size == 0 and edge != "zero" and 0 not in shape:
            raise LaunchError(
                f"index_map: '{name}' is empty, so only the edge rule 'zero' can read it"
            )


def _reader(name: str, array: Any, reaches: list[Reach] | None, depths: Shape | None) -> Reader:
    if array.npartitions == 1 or array.size == 0:
        return Reader(array.rechunk(-1), None)
    if reaches is None and depths is not None and array.ndim == len(depths):
        reaches = [(at, at, sign * depth) for at, depth in enumerate(depths) for sign in (-1, 1)]
    if reaches is not None:
        return Reader(array, reaches)
    if array.nbytes > _MAX_WHOLE_BYTES:
        raise LaunchError(
            f"index_map: the expression does not show how far from its indices it reads '{name}', "
            f"so each task would hold all its {array.nbytes} bytes; give that distance as "
            "overlap=, or make the array one chunk"
        )
    return Reader(array.rechunk(-1), None)


def _check_size(name: str, array: Any, ranges: list[range], block: Shape) -> None:
    elements = math.prod(map(len, ranges))
    usual = 4 * max(math.prod(array.chunksize), math.prod(block))
    if elements > usual and elements * array.itemsize > _MAX_WHOLE_BYTES:
        raise LaunchError(
            f"index_map: one block reads '{name}' at places so far apart that its task would hold "
            f"{elements * array.itemsize} bytes; give the array a second name for far reads"
        )


def _runs(edge: str, cuts: Shape, wanted: range) -> list[Run]:
    """Where the elements come from. Those that the rule 'zero' gives are left out."""
    starts = (0, *itertools.accumulate(cuts))
    length = starts[-1]
    runs = []
    for chunk, (start, end) in enumerate(itertools.pairwise(starts)):
        if (low := max(start, wanted.start)) < (high := min(end, wanted.stop)):
            target = slice(low - wanted.start, high - wanted.start)
            runs.append(Run(chunk, slice(low - start, high - start), target))
    if edge == "zero":
        return runs
    before = np.arange(wanted.start, min(wanted.stop, 0))
    for outside in (before, np.arange(max(wanted.start, length), wanted.stop)):
        inside = _brought_inside(edge, outside, length)
        owners = np.searchsorted(starts, inside, side="right") - 1
        changes = np.flatnonzero(np.diff(owners, prepend=-1, append=-1)).tolist()
        for first, stop in itertools.pairwise(changes):
            chunk, at = int(owners[first]), int(outside[first]) - wanted.start
            runs.append(
                Run(chunk, inside[first:stop] - starts[chunk], slice(at, at + stop - first))
            )
    return runs


def _brought_inside(edge: str, indices: Any, length: int) -> Any:
    if edge == "wrap":
        return indices % length
    if edge == "mirror" and length > 1:
        last = length - 1
        return last - np.abs(indices % (2 * last) - last)
    return np.clip(indices, 0, length - 1)


def _add_part(graph: blocks.Graph, array: Any, ranges: list[range], runs: list[list[Run]]) -> Key:
    """A neighbour's edge is cut out where it lives, so that only the edge travels."""
    pieces, targets = [], []
    for corner in itertools.product(*runs):
        key = (array.name, *(run.chunk for run in corner))
        sources = [run.source for run in corner]
        whole = (slice(0, cuts[run.chunk]) for cuts, run in zip(array.chunks, corner, strict=True))
        if not all(isinstance(s, slice) and s == w for s, w in zip(sources, whole, strict=True)):
            key = graph.step("edge", partial(_cut_out, sources), key)
        pieces.append(key)
        targets.append(tuple(run.target for run in corner))
    join = partial(_join, tuple(map(len, ranges)), array.dtype, targets)
    return graph.step("overlap", join, *pieces)


def _cut_out(sources: list[Any], block: Any) -> Any:
    block = block[tuple(each if isinstance(each, slice) else slice(None) for each in sources)]
    for axis, source in enumerate(sources):
        if not isinstance(source, slice):
            block = block.take(source, axis)
    return block.copy()


def _join(shape: Shape, dtype: Any, targets: list[tuple[slice, ...]], *pieces: Any) -> Any:
    if len(pieces) == 1 and pieces[0].shape == shape:
        return pieces[0]
    part = np.zeros_like(pieces[0], shape=shape) if pieces else np.zeros(shape, dtype)
    for target, piece in zip(targets, pieces, strict=True):
        part[target] = piece
    return part


def _compute_block(formula: Formula, place: tuple[Any, ...], *arrays: Any) -> Any:
    operands = formula.operands_with(arrays)
    return _core.index_map_part(formula.expression, operands, formula.dtype, formula.device, *place)
