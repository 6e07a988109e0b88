"""The rows for an NVIDIA card. Arrays are on the card already, and all times come from events."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness.contenders import OURS, Contender, Session
from bench.harness.job import BenchError, Job, Output, exactly_summable, random_floats, sized
from bench.harness.kernel_rows import shared_job
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.workloads import (
    blur,
    exp,
    inverse_sqrt,
    mandelbrot,
    matmul,
    nbody,
    nested,
    scatter_add,
    softmax,
    tree_sum,
)
from bench.workloads.nvidia import nvcc
from bench.workloads.nvidia.card import LEGACY_STREAM, the_card, the_clock


@dataclass(frozen=True)
class OnCard(Contender):
    """Timed in the benchmark's own process, whenever Crosswarp is."""

    @property
    def family(self) -> str:
        return OURS.family

    def lacks(self) -> str | None:
        try:
            card = the_card()
        except BenchError as error:
            return f"it needs an NVIDIA card, but {error}"
        if self.name != "nvcc":
            return None
        if card.is_stand_in:
            return "the stand-in driver cannot run nvcc's code"
        return None if shutil.which("nvcc") else "nvcc is not on the PATH"


CUDA = OnCard("card_cuda", "Crosswarp, CUDA", "", "kernel.cu")
METAL = OnCard("card_metal", "Crosswarp, Metal", "", "kernel.metal")
OPERATION = OnCard("card_operation", "Crosswarp", "")
NVCC = OnCard("nvcc", "nvcc -O3", "")
COPY = OnCard("card_copy", "A copy of as many bytes", "")

CUDA_OVER_NVCC = Ratio("CUDA's time over nvcc's", CUDA, NVCC)
METAL_OVER_NVCC = Ratio("Metal's time over nvcc's", METAL, NVCC)
SPEED_OVER_NVIDIA = Ratio("Speed over NVIDIA's own", NVCC, CUDA)
SPEED_OVER_ATOMICS = Ratio("Speed over plain atomics", NVCC, OPERATION)
SHARE_OF_COPY = Ratio("Share of copy bandwidth", COPY, OPERATION)

KERNELS = Table("nvidia", "NVIDIA", [CUDA, METAL, NVCC], [CUDA_OVER_NVCC, METAL_OVER_NVCC])
CHILDREN = Table("nvidia_children", "NVIDIA, 10,000 children", [CUDA, NVCC], [SPEED_OVER_NVIDIA])
SCATTER = Table("nvidia_scatter", "NVIDIA", [OPERATION, NVCC], [SPEED_OVER_ATOMICS])
STREAMING = Table("nvidia_streaming", "NVIDIA", [OPERATION, COPY], [SHARE_OF_COPY])

LAUNCHES_PER_SAMPLE = sized(10, 1)
SAMPLES_PER_TURN = sized(3, 1)
STREAMED_FLOATS = sized(2**26, 2**12)

Queue = Callable[[], object]
Prepare = Callable[[Any], Queue]
"""Given the crosswarp package: checks one run's result, and returns what queues another."""


def describe() -> str:
    if reason := CUDA.lacks():
        return f"The NVIDIA rows are missing: {reason}"
    card, peer = the_card(), NVCC.lacks() or nvcc.version()
    return f"The card is {card.model}, {card.architecture}. Its peer: {peer}"


def timed(queue: Queue, setting: str = "") -> Entry:
    def take_turn() -> list[float]:
        clock = the_clock()
        return [clock.seconds_for(queue, LAUNCHES_PER_SAMPLE) for _ in range(SAMPLES_PER_TURN)]

    return Entry(take_turn, setting)


def ours(session: Session, prepare: Prepare) -> Entry:
    cw = session.import_crosswarp()

    def reported(work: Queue) -> Any:
        try:
            return work()
        except cw.Error as error:
            raise BenchError(str(error)) from error

    return timed(partial(reported, reported(partial(prepare, cw))))


def arguments_on_card(cw: Any, job: Job) -> list[Any]:
    hosts = [a.before_launch() if isinstance(a, Output) else a for a in job.arguments]
    return [cw.to_device(host, "cuda") if host.ndim else host.item() for host in hosts]


def checked(queue: Queue, job: Job, arguments: list[Any]) -> Queue:
    queue()
    for expected, actual in zip(job.arguments, arguments, strict=True):
        if isinstance(expected, Output):
            expected.check(np.asarray(actual))
    return queue


def launch_of(job: Job, contender: Contender, cw: Any) -> Queue:
    kernel = cw.load(Path(job.module_file).with_name(str(contender.source_file)))[job.kernel]
    arguments = arguments_on_card(cw, job)
    sizes = {"total_threads": job.total_threads, "groups": job.groups, "group_size": job.group_size}
    return checked(partial(kernel, *arguments, **sizes), job, arguments)


def scatter_of(job: Job, _: Contender, cw: Any) -> Queue:
    x, refs, bins, *_rest = arguments = arguments_on_card(cw, job)
    return checked(partial(cw.scatter_add, bins, refs, x), job, arguments)


def job_row(
    name: str,
    title: str,
    table: Table,
    make_job: Callable[[], Job],
    prepare: Callable[[Job, Contender, Any], Queue] = launch_of,
) -> Row:
    job_for = shared_job(make_job)

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        job = job_for(stack)
        if contender != NVCC:
            return ours(session, partial(prepare, job, contender))
        launch, block = nvcc.checked_launch(job, session.scratch, stack)
        return timed(launch, f"blocks of {' × '.join(map(str, block))}")

    return Row(f"nvidia_{name}", title, table, enter)


def children_job(parent: str) -> Job:
    return replace(nested.job(nested.NESTED, parent, sized(10_000, 300), 32), group_size=(256,))


def fused_map(cw: Any) -> Queue:
    a, b, c = random_floats((3, STREAMED_FLOATS), -3, 3)
    operands = {"a": a, "b": b, "c": c, "out": np.zeros_like(a)}
    on_card = {name: cw.to_device(array, "cuda") for name, array in operands.items()}
    queue = partial(cw.map, "a * b + sin(c)", **on_card)
    Output(a * b + np.sin(c), np.float32, absolute=4e-6).check(np.asarray(queue()))
    return queue


def total(cw: Any) -> Queue:
    x = exactly_summable(4 * STREAMED_FLOATS)
    queue = partial(cw.map_reduce, "x", "sum", x=cw.to_device(x, "cuda"))
    expected = Output(x.sum(dtype=np.float64, keepdims=True), np.float32, relative=1e-5)
    expected.check(np.asarray(queue()).ravel())
    return queue


def streaming_row(name: str, title: str, prepare: Prepare) -> Row:
    """Each of these reads and writes 4 × STREAMED_FLOATS in all."""

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        if contender == OPERATION:
            return ours(session, prepare)
        card, size = the_card(), 2 * STREAMED_FLOATS * np.dtype(np.float32).itemsize
        source, target = card.allocate(size), card.allocate(size)
        stack.callback(card.free, source)
        stack.callback(card.free, target)
        return timed(partial(card.copy, "DtoD", target, source, size, LEGACY_STREAM))

    return Row(f"nvidia_{name}", title, STREAMING, enter)


WORKLOADS = [blur, exp, inverse_sqrt, mandelbrot, matmul, nbody, scatter_add, softmax, tree_sum]
ROWS = [
    *(
        job_row(row.name, row.title, KERNELS, row.make_job)
        for workload in WORKLOADS
        for row in workload.ROWS
        if row.table.name == "kernels" and row.make_job
    ),
    job_row("in_order", "In each block's own stream", CHILDREN, lambda: children_job("in_order")),
    job_row("unordered", "Fire and forget", CHILDREN, lambda: children_job("unordered")),
    job_row(
        "bins", "`scatter_add` into 100 bins", SCATTER, lambda: scatter_add.job(100), scatter_of
    ),
    streaming_row("map", "`a * b + sin(c)`, 2²⁶ floats", fused_map),
    streaming_row("sum", "Sum of 2²⁸ floats", total),
]
