"""Who is measured, and how each one's process is started."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from bench.harness.job import BenchError
from bench.harness.worker import Worker


@dataclass(frozen=True)
class Contender:
    name: str
    title: str
    program: str
    source_file: str | None = None
    threads: int | None = None

    @property
    def family(self) -> str:
        """What --only calls it."""
        return self.name.partition("_")[0]


OURS = Contender("ours", "Crosswarp", "crosswarp_worker", "kernel.metal")
ONE_THREAD = Contender("ours_1", "One thread", OURS.program, OURS.source_file, threads=1)
TWO_THREADS = Contender("ours_2", "Two threads", OURS.program, OURS.source_file, threads=2)
POCL = Contender("pocl", "PoCL", "opencl_worker", "kernel.cl")
BY_HAND = Contender("hand", "Hand C++", "by_hand_worker")
FAMILIES = [OURS, POCL, BY_HAND]


@dataclass
class Session:
    build: Path
    pocl: Path
    """The conda environment that holds PoCL."""
    scratch: Path
    """Lasts for one run. The kernel caches are here, so every run compiles afresh."""
    families: Collection[str]

    def why_missing(self, contender: Contender) -> str | None:
        if contender == POCL and not self._pocl_vendors().is_dir():
            return (
                "PoCL 7.1 comes from conda-forge: "
                "put micromamba or conda on the PATH, and run ./dev bench again"
            )
        if not self._program(contender).exists():
            return f"{contender.program} is not built: run ./dev bench, which installs its needs"
        if contender.threads and contender.threads > len(os.sched_getaffinity(0)):
            return f"this process has fewer than {contender.threads} cores"
        return None

    def start(self, contender: Contender, **variables: str) -> Worker:
        environment = {"CROSSWARP_CACHE_DIR": str(self.scratch / "cache")}
        if contender.threads:
            environment["CROSSWARP_THREADS"] = str(contender.threads)
        if contender == POCL:
            environment = {
                "OCL_ICD_VENDORS": str(self._pocl_vendors()),
                "LD_LIBRARY_PATH": str(self.pocl / "lib"),  # It needs its own, newer libstdc++.
                "POCL_CACHE_DIR": str(self.scratch / "pocl-cache"),
            }
        return Worker(self._program(contender), environment | variables, contender.source_file)

    def describe(self, contender: Contender) -> str:
        if reason := self.why_missing(contender):
            return f"{contender.title} is missing. {reason}"
        try:
            with self.start(contender) as worker:
                return worker.describe()
        except BenchError as error:
            return f"{contender.title} does not start: {error}"

    def _program(self, contender: Contender) -> Path:
        return self.build / "bench" / contender.program

    def _pocl_vendors(self) -> Path:
        return self.pocl / "etc/OpenCL/vendors"
