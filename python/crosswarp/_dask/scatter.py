"""Scatter and gather. Each block of `y` takes its share of each block of the indices."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from crosswarp import _core
from crosswarp._dask import blocks
from crosswarp._dask.blocks import Key, Shape
from crosswarp._errors import LaunchError

_UFUNCS = {"scatter_add": np.add, "scatter_min": np.minimum, "scatter_max": np.maximum}


@dataclass(frozen=True)
class Share:
    """The indices of one block of `refs` that go to one block of `y`."""

    operation: str
    bins: int
    refs_origin: Shape
    first_bin: int
    length: int

    def of(self, refs: Any) -> tuple[Any, Any]:
        """What selects them from `refs`, and their rows in the block."""
        lowest, highest = int(refs.min(initial=0)), int(refs.max(initial=0))
        if refs.size and (lowest < -self.bins or highest >= self.bins):
            self._refuse(refs)
        if self.length == self.bins:
            return ..., refs
        rows = np.array(refs, np.int64)
        if lowest < 0:
            rows[rows < 0] += self.bins
        rows -= self.first_bin
        is_ours = rows.view(np.uint64) < self.length
        return is_ours, rows[is_ours]

    def _refuse(self, refs: Any) -> None:
        own = tuple(np.argwhere((refs < -self.bins) | (refs >= self.bins))[0])
        position = ", ".join(map(str, np.add(own, self.refs_origin)))
        raise LaunchError(
            f"{self.operation}: refs[{position}] is {refs[own]}, but with {self.bins} bins an "
            f"index must be from {-self.bins} to {self.bins - 1}"
        )


class Updates(NamedTuple):
    rows: Any
    values: Any


@dataclass(frozen=True)
class Target:
    """One block of `y`. What is on its way there is a table like it, or `Updates` if smaller."""

    operation: str
    shape: Shape
    dtype: Any
    deterministic: bool
    device: str | None

    def select(self, share: Share, refs: Any, x: Any) -> Any:
        which, rows = share.of(refs)
        values = np.broadcast_to(x, refs.shape + self.shape[1:])[which]
        if rows.size >= self.shape[0]:
            return self._apply(self._empty_table(), Updates(rows, values))
        flat = values.reshape(rows.size, *self.shape[1:])
        return Updates(rows.astype(np.int64).ravel(), np.array(flat))

    def merge(self, *parts: Any) -> Any:
        lists = [part for part in parts if isinstance(part, Updates)]
        if len(lists) == len(parts) and sum(part.rows.size for part in lists) < self.shape[0]:
            return Updates(*map(np.concatenate, zip(*lists, strict=True)))
        return self._apply(self._empty_table(), *parts)

    def finish(self, y: Any, *parts: Any) -> Any:
        with np.errstate(over="ignore"):
            return self._apply(y.astype(self._sum_dtype), *parts).astype(self.dtype, copy=False)

    @property
    def _sum_dtype(self) -> Any:
        return np.dtype("float32") if self.dtype.name in ("float16", "bfloat16") else self.dtype

    def _empty_table(self) -> Any:
        dtype = self._sum_dtype
        if self.operation == "scatter_add":
            return np.full(self.shape, complex(-0.0, -0.0) if dtype.kind == "c" else -0.0, dtype)
        lowest: float
        highest: float
        if dtype.kind in "iu":
            lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
        else:
            lowest, highest = (False, True) if dtype.kind == "b" else (-np.inf, np.inf)
        return np.full(self.shape, highest if self.operation == "scatter_min" else lowest, dtype)

    def _apply(self, table: Any, *parts: Any) -> Any:
        for part in parts:
            if isinstance(part, Updates):
                getattr(_core, self.operation)(table, *part, self.deterministic, self.device)
            else:
                with np.errstate(over="ignore", invalid="ignore"):
                    _UFUNCS[self.operation](table, part, out=table)
        return table


def scatter(
    operation: str, y: Any, refs: Any, x: Any, deterministic: bool, device: str | None
) -> Any:
    y, refs = _operands(operation, y, refs)
    row_sample = np.zeros((1,) * y.ndim, y.dtype)
    x = np.asarray(x, y.dtype) if isinstance(x, list | tuple) else x
    x = blocks.chunked(x)
    getattr(_core, operation)(row_sample, 0, blocks.stand_ins({"x": x})["x"], deterministic, "cpu")
    x = da.asarray(np.asarray(x, y.dtype) if isinstance(x, int | float | complex) else x)
    blocks.require_known_chunks(operation, {"x": x})
    shape = refs.shape + y.shape[1:]
    if not blocks.broadcasts_to(x.shape, shape):
        raise LaunchError(
            f"{operation}: x has shape {x.shape}, which does not broadcast to {shape}, "
            "the shape of y[refs]"
        )

    like_refs = refs[(..., *(None,) * (y.ndim - 1))]
    cuts = blocks.common_chunks(shape, [like_refs, x])
    refs = refs.rechunk(cuts[: refs.ndim])
    x = blocks.cut_as(x, refs.chunks + y.chunks[1:])
    graph = blocks.Graph(operation, y, refs, x, deterministic, device)
    for position, origin, own_shape in blocks.blocks_of(y.chunks):
        target = Target(operation, own_shape, y.dtype, deterministic, device)
        parts: list[Key] = []
        for at, refs_origin, _ in blocks.blocks_of(refs.chunks):
            share = Share(operation, y.shape[0], refs_origin, origin[0], own_shape[0])
            inputs = (refs.name, *at), blocks.key_at(x, at + position[1:])
            parts.append(graph.step("select", partial(target.select, share), *inputs))
        graph.block(position, target.finish, (y.name, *position), *graph.fewer(target.merge, parts))
    return graph.array(y.chunks, y.dtype, [y, refs, x])


def gather(y: Any, refs: Any, device: str | None) -> Any:
    y, refs = _operands("gather", y, refs)
    graph = blocks.Graph("gather", y, refs, device)
    chunks = refs.chunks + y.chunks[1:]
    for position, origin, shape in blocks.blocks_of(chunks):
        at, columns = position[: refs.ndim], position[refs.ndim :]
        pieces = []
        for (row,), (first_bin,), (length,) in blocks.blocks_of(y.chunks[:1]):
            share = Share("gather", y.shape[0], origin[: refs.ndim], first_bin, length)
            inputs = (y.name, row, *columns), (refs.name, *at)
            pieces.append(graph.step("pick", partial(_pick, share, device), *inputs))
        graph.block(position, partial(_join, shape), *pieces)
    return graph.array(chunks, y.dtype, [y, refs])


def _operands(operation: str, y: Any, refs: Any) -> tuple[Any, Any]:
    y = blocks.chunked(y)
    if isinstance(refs, _core.ScatterPlan):
        if getattr(y, "shape", ())[:1] != (refs.bins,):
            raise LaunchError(f"{operation}: the plan is for {refs.bins} bins, which y has not")
        refs = refs.copy_refs()
    refs = da.asarray(blocks.chunked(refs))
    if refs.size == 0:
        refs = refs.astype(np.int64)
    if getattr(y, "ndim", 0) == 0:
        raise LaunchError(f"{operation}: y must have an axis to index, but its shape is ()")
    if refs.dtype.kind not in "iu":
        raise LaunchError(f"{operation}: refs must hold integers, but has dtype {refs.dtype}")
    blocks.require_known_chunks(operation, {"y": y, "refs": refs})
    return y, refs


def _pick(share: Share, device: str | None, y: Any, refs: Any) -> tuple[Any, Any]:
    """The rows that this block of `y` gives, and where they go."""
    which, rows = share.of(refs)
    return ... if which is ... else np.flatnonzero(which), _core.gather(y, rows, device)


def _join(shape: Shape, *pieces: tuple[Any, Any]) -> Any:
    for places, values in pieces:
        if places is ...:
            return values
    block = np.empty(shape, pieces[0][1].dtype)
    for places, values in pieces:
        if values.size:
            block.reshape(-1, *values.shape[1:])[places] = values
    return block
