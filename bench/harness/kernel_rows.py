"""Rows that time one launch of a kernel."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from bench.harness.contenders import (
    BY_HAND,
    ONE_THREAD,
    OURS,
    POCL,
    TWO_THREADS,
    Contender,
    Session,
)
from bench.harness.job import BenchError, Job, Size
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.harness.worker import Worker

SPEED_OVER_POCL = Ratio("Speed over PoCL", POCL, OURS)
TIME_OVER_HAND = Ratio("Time over hand C++", OURS, BY_HAND)
TWO_OVER_ONE = Ratio("Speed-up", ONE_THREAD, TWO_THREADS)
KERNELS = Table("kernels", "Kernel", [OURS, POCL, BY_HAND], [SPEED_OVER_POCL, TIME_OVER_HAND])
SCALING = Table("scaling", "Compute-bound kernel", [ONE_THREAD, TWO_THREADS], [TWO_OVER_ONE])

TURN_SECONDS = 0.04
POCL_METHODS = ["loopvec", "cbs", "loops"]
ON_ONE_THREAD = "loopvec on one thread"
POCL_GROUP_SIZES: dict[int, list[Size]] = {
    1: [(32,), (256,), (1024,)],
    2: [(16, 16), (64, 4), (256, 1)],
}


def kernel_row(name: str, title: str, make_job: Callable[[], Job]) -> Row:
    return _launch_row(name, title, KERNELS, make_job)


def scaling_row(name: str, title: str, make_job: Callable[[], Job]) -> Row:
    return _launch_row(f"{name}_scaling", title, SCALING, make_job)


def checked_entry(session: Session, worker: Worker, job: Job, batch: int = 1) -> Entry:
    with worker.awake():
        worker.load(job.write_arguments(session.scratch))
        worker.prepare(job)
        worker.sample()
        worker.check(job, session.scratch)

    def take_turn() -> list[float]:
        with worker.awake():
            return worker.sample(TURN_SECONDS, batch)

    return Entry(take_turn)


def _launch_row(name: str, title: str, table: Table, make_job: Callable[[], Job]) -> Row:
    shared: list[Job] = []  # The contenders share one job, which is dropped when the row is done.

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        if not shared:
            shared.append(make_job())
            stack.callback(shared.clear)
        if contender == POCL:
            return _best_pocl_entry(session, shared[0], stack)
        return checked_entry(session, stack.enter_context(session.start(contender)), shared[0])

    return Row(name, title, table, enter)


def _best_pocl_entry(session: Session, job: Job, stack: ExitStack) -> Entry:
    """The fastest method and group size among those that give the right result."""
    error = BenchError("no work-group method ran")
    trials: list[tuple[float, str, Job]] = []
    for method in [*POCL_METHODS, ON_ONE_THREAD] if job.is_contended else POCL_METHODS:
        try:
            trials.extend(_try_group_sizes(session, job, method))
        except BenchError as failure:
            error = failure
    for _, method, variant in sorted(trials, key=lambda trial: trial[0]):
        worker = stack.enter_context(_start_pocl(session, method))
        try:
            entry = checked_entry(session, worker, variant)
        except BenchError as failure:
            error = failure
            continue
        size = " × ".join(map(str, variant.group_size or ["its own size"]))
        entry.setting = f"{method}, groups of {size}"
        return entry
    raise error


def _try_group_sizes(session: Session, job: Job, method: str) -> Iterator[tuple[float, str, Job]]:
    with _start_pocl(session, method) as worker:
        worker.load(job.write_arguments(session.scratch))
        for size in job.pocl_group_sizes or _usual_group_sizes(job):
            variant = copy.copy(job)
            variant.group_size = size
            if size:
                variant.preamble += f"#define GROUP_SIZE {math.prod(size)}\n"
            worker.prepare(variant)
            worker.sample()  # This run compiles.
            yield min(worker.sample(TURN_SECONDS)), method, variant


def _usual_group_sizes(job: Job) -> list[Size | None]:
    sizes = POCL_GROUP_SIZES[len(job.total_threads or job.groups or ())]
    return [*sizes] if job.group_size else [*sizes, None]


def _start_pocl(session: Session, method: str) -> Worker:
    # This cache outlasts the run, since compiling every variant takes most of a minute.
    cache = session.build / "bench/pocl-cache"
    variables = {"POCL_WORK_GROUP_METHOD": method, "POCL_CACHE_DIR": str(cache)}
    if method == ON_ONE_THREAD:
        variables |= {"POCL_WORK_GROUP_METHOD": "loopvec", "POCL_CPU_MAX_CU_COUNT": "1"}
    return session.start(POCL, **variables)
