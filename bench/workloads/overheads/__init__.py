"""What a launch, a compilation and a new process cost. PoCL runs with its default method."""

import itertools
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from bench.harness.contenders import CUDA_TWIN, OURS, POCL, Contender, Session
from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import CUDA_OVER_METAL, SPEED_OVER_POCL, checked_entry
from bench.harness.rows import Entry, Row, Table
from bench.harness.worker import Worker

OVERHEADS = Table(
    "overheads", "Overhead", [OURS, CUDA_TWIN, POCL], [CUDA_OVER_METAL, SPEED_OVER_POCL]
)


def empty_launch(session: Session, contender: Contender, stack: ExitStack) -> Entry:
    job = Job(__file__, "nothing", [], total_threads=(1,))
    worker = stack.enter_context(session.start(contender))
    return checked_entry(session, worker, job, batch=100)


def small_job(offset: int) -> Job:
    x = random_floats(1024, 0, 1)
    y = Output(np.sqrt(x, dtype=np.float64) + offset, np.float32, relative=3e-7)
    return Job(
        __file__, "small", [x, y], total_threads=(x.size,), preamble=f"#define OFFSET {offset}.0f\n"
    )


def time_to_result(session: Session, job: Job, get_worker: Callable[[], Worker]) -> float:
    arguments = job.write_arguments(session.scratch)
    start = time.perf_counter()
    worker = get_worker()
    with worker.awake():
        worker.load(arguments)
        worker.prepare(job)
        worker.sample()
        seconds = time.perf_counter() - start
        worker.check(job, session.scratch)
    return seconds


def warmed_up(measure: Callable[[], float]) -> Entry:
    measure()
    return Entry(lambda: [measure()])


offsets = itertools.count(1)


def new_kernel(session: Session, contender: Contender, stack: ExitStack) -> Entry:
    worker = stack.enter_context(session.start(contender))
    return warmed_up(lambda: time_to_result(session, small_job(next(offsets)), lambda: worker))


def in_new_process(session: Session, contender: Contender, job: Job) -> float:
    with ExitStack() as stack:
        return time_to_result(session, job, lambda: stack.enter_context(session.start(contender)))


def first_kernel(session: Session, contender: Contender, _: ExitStack) -> Entry:
    return warmed_up(lambda: in_new_process(session, contender, small_job(next(offsets))))


def cached_kernel(session: Session, contender: Contender, _: ExitStack) -> Entry:
    return warmed_up(lambda: in_new_process(session, contender, small_job(0)))


ROWS = [
    Row("empty_launch", "Empty launch and wait, from C++", OVERHEADS, empty_launch),
    Row("new_kernel", "A new small kernel, source to result", OVERHEADS, new_kernel),
    Row("first_kernel", "A new small kernel in a new process", OVERHEADS, first_kernel),
    Row("cached_kernel", "A cached kernel in a new process", OVERHEADS, cached_kernel),
]
