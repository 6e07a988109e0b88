"""What launches from a kernel cost, beside one flat launch of the same work."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from bench.harness.contenders import CUDA_TWIN, Contender, Session
from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import checked_entry
from bench.harness.rows import Entry, Ratio, Row, Table

CHILDREN = 100_000
PENDING = 1_000_000

NESTED = replace(CUDA_TWIN, name="ours_nested", title="Nested")
FLAT = replace(CUDA_TWIN, name="ours_flat", title="One flat launch")
TIME_OVER_ALLOWANCE = Ratio(
    "Over 3 × flat + 100 ns a child", NESTED, FLAT, lambda flat: 3 * flat + CHILDREN * 100e-9
)
MEMORY_OVER_ALLOWANCE = Ratio("Over flat + 256 MiB", NESTED, FLAT, lambda flat: flat + 256 * 2**20)
TIMES = Table("nested", "100,000 children of 32 threads", [NESTED, FLAT], [TIME_OVER_ALLOWANCE])
MEMORY = Table("pending", "Peak memory", [NESTED, FLAT], [MEMORY_OVER_ALLOWANCE], is_memory=True)


def job(contender: Contender, parent: str, children: int, width: int) -> Job:
    x = random_floats(children * width, 0.01, 100)
    y = Output(1 / np.sqrt(x, dtype=np.float64), np.float32, relative=3e-7)
    kernel, threads = ("flat", x.size) if contender == FLAT else (parent, children)
    return Job(
        __file__, kernel, [x, y, np.uint32(children), np.uint32(width)], total_threads=(threads,)
    )


def time_row(parent: str, title: str) -> Row:
    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        worker = stack.enter_context(session.start(contender))
        return checked_entry(session, worker, job(contender, parent, CHILDREN, 32))

    return Row(f"nested_{parent}", title, TIMES, enter)


def peak_memory(session: Session, contender: Contender, _: ExitStack) -> Entry:
    def in_new_process() -> float:
        with session.start(contender) as worker:
            checked_entry(session, worker, job(contender, "unordered", PENDING, 1))
            return worker.peak_memory()

    in_new_process()  # It fills the cache, so that the compiler's memory is not counted.
    peak = in_new_process()
    return Entry(lambda: [peak])


ROWS = [
    time_row("in_order", "In each block's own stream"),
    time_row("unordered", "Fire and forget"),
    Row("pending_launches", "A million pending launches", MEMORY, peak_memory),
]
