"""Finds PoCL's best work-group method and group size for a job."""

import copy
import hashlib
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path

from bench.harness.contenders import POCL, Session
from bench.harness.job import BenchError, Job, Size
from bench.harness.worker import Worker

METHODS = ["loopvec", "cbs", "loops"]
GROUP_SIZES: dict[int, list[Size]] = {
    1: [(32,), (256,), (1024,)],
    2: [(16, 16), (64, 4), (256, 1)],
    3: [(8, 8, 4), (32, 4, 2), (256, 1, 1)],
}
TRIAL_SECONDS = 0.1
RETRIED = 3


@dataclass(frozen=True)
class Setting:
    method: str
    group_size: Size | None
    one_thread: bool = False

    def __str__(self) -> str:
        size = " × ".join(map(str, self.group_size or ["its own size"]))
        return f"{self.method}, groups of {size}" + (", one thread" if self.one_thread else "")

    def start(self, session: Session) -> Worker:
        variables = {"POCL_WORK_GROUP_METHOD": self.method, "POCL_CACHE_DIR": str(_folder(session))}
        if self.one_thread:
            variables["POCL_CPU_MAX_CU_COUNT"] = "1"
        return session.start(POCL, **variables)

    def apply(self, job: Job) -> Job:
        variant = copy.copy(job)
        variant.group_size = self.group_size
        if self.group_size:
            variant.preamble += f"#define GROUP_SIZE {math.prod(self.group_size)}\n"
        return variant


def rank_settings(session: Session, job: Job) -> list[Setting]:
    """Fastest first. Trying all takes minutes, so later runs try only the best few again."""
    record = _folder(session) / f"{_fingerprint(session, job)}.json"
    try:
        seconds: dict[str, float] = json.loads(record.read_text())
    except (OSError, ValueError):
        seconds = {}
    settings = _settings(job)
    # One more is drawn by lot, so that a trial on a busy machine does not count for ever.
    retried = [*sorted(seconds, key=seconds.__getitem__)[:RETRIED], str(random.choice(settings))]
    for setting in settings:
        name = str(setting)
        if name in retried or name not in seconds:
            seconds[name] = min(seconds.get(name, math.inf), _trial(session, job, setting))
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps({name: s for name, s in seconds.items() if s < math.inf}))
    return sorted(settings, key=lambda setting: seconds[str(setting)])


def _settings(job: Job) -> list[Setting]:
    usual = GROUP_SIZES[len(job.total_threads or job.groups or ())]
    sizes = job.pocl_group_sizes or (usual if job.group_size else [*usual, None])
    settings = [Setting(method, size) for method in METHODS for size in sizes]
    if job.is_contended:
        settings += [Setting(METHODS[0], size, one_thread=True) for size in sizes]
    return settings


def _trial(session: Session, job: Job, setting: Setting) -> float:
    try:
        with setting.start(session) as worker:
            worker.load(job.write_arguments(session.scratch))
            worker.prepare(setting.apply(job))
            # The first run may compile, and so counts only if it is the fastest all the same.
            return min(worker.sample() + worker.sample(TRIAL_SECONDS))
    except BenchError:
        return math.inf  # It ranks last. If every setting fails, the row reports why.


def _fingerprint(session: Session, job: Job) -> str:
    sizes = [argument["bytes"] for argument in job.write_arguments(session.scratch)]
    facts = (job.source("kernel.cl"), job.kernel, job.total_threads, job.groups, sizes)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _folder(session: Session) -> Path:
    return session.build / "bench/pocl"
