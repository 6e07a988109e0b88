"""How compile time grows with a kernel's length, and the longest that a benchmark kernel takes."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

import numpy as np

from bench.harness import catalogue
from bench.harness.contenders import OURS, Contender, Session
from bench.harness.job import BenchError, Job, Output
from bench.harness.rows import Entry, Ratio, Row, Table
from bench.workloads.overheads import offsets, time_to_result

SHORT = Contender("ours_short", "20 stages", OURS.program, OURS.source_file)
LONG = Contender("ours_long", "200 stages", OURS.program, OURS.source_file)
STAGES = {SHORT: 20, LONG: 200}
LONG_OVER_SHORT = Ratio("Growth", LONG, SHORT)
SHARE_OF_LIMIT = Ratio("Time over 5 s", OURS, OURS, allowance=lambda _: 5)
GROWTH = Table("growth", "Compile time", [SHORT, LONG], [LONG_OVER_SHORT])
LONGEST = Table("longest", "Compile time", [OURS], [SHARE_OF_LIMIT], shows_settings=True)
TURNS = 3
"""Each is long enough to even out the noise."""


def staged_job(stages: int) -> Job:
    n, taps, start = 256, 3, next(offsets)
    x = np.random.default_rng(0).integers(2**32, size=(stages + taps, n), dtype=np.uint32)
    value = np.full(n, start, np.uint32)
    for stage in range(stages):
        for tap in range(taps):
            value = value * (2 * stage + 3) + x[stage + tap]
        value = np.where(value & 4, value ^ x[stage, value % n], value)
        value += value.reshape(-1, 32).sum(axis=1, dtype=np.uint32).repeat(32) >> 3
        value ^= np.roll(value, -(stage + 1))
    calls = " ".join(f"STAGE({stage})" for stage in range(stages))
    return Job(
        __file__,
        "staged",
        [x, Output(value, np.uint32), np.uint32(taps)],
        groups=(1,),
        group_size=(n,),
        preamble=f"#define START {start}\n#define STAGES {calls}\n",
    )


def growth(session: Session, contender: Contender, stack: ExitStack) -> Entry:
    worker = stack.enter_context(session.start(contender))
    time_to_result(session, staged_job(1), lambda: worker)  # Loads the compiler.
    turns = iter(range(TURNS))

    def take_turn() -> list[float]:
        if next(turns, None) is None:
            return []
        # In turns of equal length, the short kernel cannot slip between a busy machine's bursts.
        jobs = [staged_job(STAGES[contender]) for _ in range(STAGES[LONG] // STAGES[contender])]
        return [fmean(time_to_result(session, job, lambda: worker) for job in jobs)]

    return Entry(take_turn)


def compile_seconds(session: Session, kernel: catalogue.Listed) -> float:
    command: list[str | Path] = [session.build / "bin/crosswarp", "compile", kernel.file]
    cache = session.scratch / f"empty-cache-{next(offsets)}"
    start = time.perf_counter()
    run = subprocess.run(
        [*command, *kernel.options(), "--emit", "asm"],
        env=os.environ | {"CROSSWARP_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
    )
    if run.returncode != 0:
        raise BenchError(run.stderr)
    return time.perf_counter() - start


def longest(session: Session, _contender: Contender, _stack: ExitStack) -> Entry:
    slowest = max(catalogue.ALL, key=lambda kernel: compile_seconds(session, kernel))
    return Entry(lambda: [compile_seconds(session, slowest)], f"`{slowest.name}`")


ROWS = [
    Row("compile_growth", "A generated kernel, source to result", GROWTH, growth),
    Row("compile_longest", "The slowest of the benchmark's kernels", LONGEST, longest),
]
