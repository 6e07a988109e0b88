"""Rows that time one launch of a kernel."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from bench.harness.contenders import (
    BY_HAND,
    CUDA_TWIN,
    ONE_THREAD,
    OURS,
    POCL,
    TWO_THREADS,
    Contender,
    Session,
)
from bench.harness.job import BenchError, Job
from bench.harness.pocl_settings import rank_settings
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.harness.worker import Worker

SPEED_OVER_POCL = Ratio("Speed over PoCL", POCL, OURS)
TIME_OVER_HAND = Ratio("Time over hand C++", OURS, BY_HAND)
CUDA_OVER_METAL = Ratio("CUDA's time over Metal's", CUDA_TWIN, OURS)
TWO_OVER_ONE = Ratio("Speed-up", ONE_THREAD, TWO_THREADS)
KERNELS = Table(
    "kernels",
    "Kernel",
    [OURS, CUDA_TWIN, POCL, BY_HAND],
    [CUDA_OVER_METAL, SPEED_OVER_POCL, TIME_OVER_HAND],
)
STYLED = Table(
    "styled", "Library-style kernel", [OURS, POCL, BY_HAND], [SPEED_OVER_POCL, TIME_OVER_HAND]
)
SCALING = Table("scaling", "Compute-bound kernel", [ONE_THREAD, TWO_THREADS], [TWO_OVER_ONE])

TURN_SECONDS = 0.04


def kernel_row(name: str, title: str, make_job: Callable[[], Job]) -> Row:
    return _launch_row(name, title, KERNELS, make_job)


def styled_row(
    name: str, title: str, make_job: Callable[[], Job], has_opencl_twin: bool = True
) -> Row:
    row = _launch_row(name, title, STYLED, make_job)
    return row if has_opencl_twin else replace(row, without=[POCL])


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


def shared_job(make_job: Callable[[], Job]) -> Callable[[ExitStack], Job]:
    """A row's contenders share one job, which is dropped when the row is done."""
    shared: list[Job] = []

    def job_for(stack: ExitStack) -> Job:
        if not shared:
            shared.append(make_job())
            stack.callback(shared.clear)
        return shared[0]

    return job_for


def _launch_row(name: str, title: str, table: Table, make_job: Callable[[], Job]) -> Row:
    job_for = shared_job(make_job)

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        job = job_for(stack)
        if contender == POCL:
            return _best_pocl_entry(session, job, stack)
        return checked_entry(session, stack.enter_context(session.start(contender)), job)

    return Row(name, title, table, enter, make_job)


def _best_pocl_entry(session: Session, job: Job, stack: ExitStack) -> Entry:
    """The fastest setting among those that give the right result."""
    errors = []
    for setting in rank_settings(session, job):
        worker = stack.enter_context(setting.start(session))
        try:
            entry = checked_entry(session, worker, setting.apply(job))
        except BenchError as error:
            errors.append(f"{setting}: {error}")
        else:
            return Entry(entry.take_turn, str(setting))
    raise BenchError(f"no setting is right. {errors[0]}")
