"""What the guards and the checker cost on every kernel, and the checker beside Oclgrind."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

from bench.harness.contenders import OCLGRIND, OURS, Contender, Session
from bench.harness.job import Job
from bench.harness.kernel_rows import KERNELS, STYLED, checked_entry, shared_job
from bench.harness.pocl_settings import Setting
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.workloads import (
    bitonic_sort,
    blur,
    exp,
    inverse_sqrt,
    mandelbrot,
    matmul,
    nbody,
    other_rows,
    stencil,
)

UNGUARDED = replace(
    OURS, name="ours_unguarded", title="No guards", variables=(("BENCH_NO_GUARDS", "1"),)
)
CHECKED = replace(OURS, name="ours_checked", title="Checked", variables=(("CROSSWARP_CHECK", "1"),))
ARRAYS = replace(OURS, name="ours_data", title="Arrays")

GUARDS_OVER_NONE = Ratio("Guards on over off", OURS, UNGUARDED)
CHECKED_OVER_PLAIN = Ratio("Checked over plain", CHECKED, OURS)
MEMORY_OVER_ARRAYS = Ratio("Over the arrays", CHECKED, ARRAYS)
SPEED_OVER_OCLGRIND = Ratio("Speed over Oclgrind", OCLGRIND, CHECKED)
TIMES = Table(
    "safety", "Kernel", [UNGUARDED, OURS, CHECKED], [GUARDS_OVER_NONE, CHECKED_OVER_PLAIN]
)
MEMORY = Table(
    "shadow", "Memory that a launch adds", [ARRAYS, CHECKED], [MEMORY_OVER_ARRAYS], is_memory=True
)
BESIDE_OCLGRIND = Table("simulated", "Small kernel", [CHECKED, OCLGRIND], [SPEED_OVER_OCLGRIND])

SLOW_TURNS = 3
USUAL_GROUPS = {1: (256,), 2: (16, 16), 3: (32, 4, 2)}

# By row. A row that is timed leaves them here, as making its job again would take seconds.
_bytes: dict[str, dict[Contender, int]] = {}


def with_few_turns(entry: Entry) -> Entry:
    turns = count()
    return Entry(lambda: entry.take_turn() if next(turns) < SLOW_TURNS else [])


def bytes_of(session: Session, job: Job) -> dict[Contender, int]:
    """In a new process, which finds the checked kernel in the cache."""
    arguments = job.write_arguments(session.scratch)
    with session.start(CHECKED) as worker:
        worker.load(arguments)
        worker.prepare(job)
        before = worker.peak_memory()
        worker.sample()
        added = worker.peak_memory() - before
    return {ARRAYS: sum(argument["bytes"] for argument in arguments), CHECKED: added}


def rows_for(row: Row, make_job: Callable[[], Job]) -> list[Row]:
    job_for = shared_job(make_job)

    def time(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        job = job_for(stack)
        entry = checked_entry(session, stack.enter_context(session.start(contender)), job)
        if contender != CHECKED:
            return entry
        _bytes[row.name] = bytes_of(session, job)
        return with_few_turns(entry)

    def weigh(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        if row.name not in _bytes:
            time(session, CHECKED, stack)
        return Entry(lambda: [_bytes[row.name][contender]])

    return [
        Row(f"safety_{row.name}", row.title, TIMES, time),
        Row(f"shadow_{row.name}", row.title, MEMORY, weigh),
    ]


def simulated_row(name: str, title: str, make_job: Callable[[], Job]) -> Row:
    """Left to itself, Oclgrind takes groups of one thread. So both get the same, usual ones."""

    def in_usual_groups() -> Job:
        job = make_job()
        axes = len(job.total_threads or job.groups or ())
        return Setting("", job.group_size or USUAL_GROUPS[axes]).apply(job)

    job_for = shared_job(in_usual_groups)

    def enter(session: Session, contender: Contender, stack: ExitStack) -> Entry:
        worker = stack.enter_context(session.start(contender))
        return with_few_turns(checked_entry(session, worker, job_for(stack)))

    return Row(f"simulated_{name}", title, BESIDE_OCLGRIND, enter)


ROWS = [
    *(
        made
        for row in other_rows(__name__)
        if row.table in (KERNELS, STYLED) and row.make_job
        for made in rows_for(row, row.make_job)
    ),
    simulated_row("blur", "3 × 3 blur of 128² bytes", lambda: blur.job(128)),
    simulated_row("exp", "`exp`, 2¹⁶ floats", lambda: exp.job(2**16)),
    simulated_row(
        "grid_stride",
        "`1 / sqrt(x)` as a grid-stride loop, 2¹⁶ floats",
        lambda: inverse_sqrt.job("grid_stride", 2**10, 2**16),
    ),
    simulated_row("mandelbrot", "Mandelbrot 64²", lambda: mandelbrot.job(64)),
    simulated_row("matmul", "Matrix product 64², in tiles", lambda: matmul.job(64)),
    simulated_row("nbody", "N-body, 256 bodies", lambda: nbody.job(256)),
    simulated_row("bitonic_sort", "Bitonic sort of 2 rows of 1024", lambda: bitonic_sort.job(2)),
    simulated_row("stencil", "7-point stencil on 32³", lambda: stencil.job(32)),
]
