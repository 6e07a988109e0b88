"""Who is measured, and how each one's process is started."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench.harness.job import BenchError
from bench.harness.worker import Worker

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Contender:
    name: str
    title: str
    program: str
    source_file: str | None = None
    threads: int | None = None
    python_modules: tuple[str, ...] = ()
    """Where the program is Python: each is run with `-m` by the one before it."""
    launcher: tuple[str, ...] = ()
    """A command that runs the program."""
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def family(self) -> str:
        """What --only calls it."""
        return self.name.partition("_")[0]

    def lacks(self) -> str | None:
        """What it needs of the machine, and does not find."""
        return None


OURS = Contender("ours", "Crosswarp", "crosswarp_worker", "kernel.metal")
CUDA_TWIN = Contender("ours_cuda", "CUDA twin", OURS.program, "kernel.cu")
ONE_THREAD = Contender("ours_1", "One thread", OURS.program, OURS.source_file, threads=1)
TWO_THREADS = Contender("ours_2", "Two threads", OURS.program, OURS.source_file, threads=2)
POCL = Contender("pocl", "PoCL", "opencl_worker", "kernel.cl")
OCLGRIND = Contender(
    "oclgrind",
    "Oclgrind",
    POCL.program,
    POCL.source_file,
    launcher=("oclgrind", "--data-races", "--build-options", "-cl-std=CL2.0"),
)
BY_HAND = Contender("hand", "Hand C++", "by_hand_worker")
MLX_ALONE = Contender(
    "mlx", "MLX alone", "python", python_modules=("bench.workloads.mlx_lm.worker",)
)
MLX_PATCHED = Contender(
    "ours_mlx",
    "With Crosswarp",
    "python",
    python_modules=("crosswarp.mlx", *MLX_ALONE.python_modules),
)
HAND_FOR_MLX = Contender(
    "hand_mlx", "Hand C++", "python", python_modules=("bench.workloads.mlx_lm.by_hand",)
)
ARRAY_WORKER = ("bench.harness.array_worker",)
OURS_ON_ARRAYS = Contender("ours_arrays", "Crosswarp", "python", python_modules=ARRAY_WORKER)
NUMPY = Contender("numpy", "NumPy", "python", python_modules=ARRAY_WORKER)
TORCH = Contender("torch", "PyTorch", "python", python_modules=ARRAY_WORKER)
NUMBA = Contender("numba", "Numba", "python", python_modules=ARRAY_WORKER)
MLX_ON_ARRAYS = Contender("mlx_arrays", "MLX", "python", python_modules=ARRAY_WORKER)
C_LOOP = Contender("hand_loop", "C loop", "python", python_modules=ARRAY_WORKER)
ARRAY_PEERS = (NUMPY, TORCH, NUMBA, MLX_ON_ARRAYS)
LIBVIPS = Contender("libvips", "libvips", "libvips_worker")
PILLOW = Contender(
    "pillow", "Pillow + NumPy", "python", python_modules=("bench.workloads.images.with_pillow",)
)
FAMILIES = [OURS, POCL, BY_HAND, MLX_ALONE, NUMPY, TORCH, NUMBA, LIBVIPS, PILLOW, OCLGRIND]


@dataclass
class Session:
    build: Path
    pocl: Path
    """The conda environment that holds PoCL."""
    scratch: Path
    """Lasts for one run. The kernel caches are here, so every run compiles afresh."""
    families: Collection[str]
    torch: Path = ROOT / ".deps/torch"
    """The conda environment that holds PyTorch."""

    def why_missing(self, contender: Contender) -> str | None:
        if reason := contender.lacks():
            return reason
        if contender == OCLGRIND and not shutil.which(contender.launcher[0]):
            return "Oclgrind comes from Debian: install the package oclgrind"
        lacks_pocl = contender == POCL and not self._pocl_vendors().is_dir()
        if lacks_pocl or (contender == TORCH and not self._program(contender).exists()):
            return (
                f"{contender.title} comes from conda-forge: "
                "put micromamba or conda on the PATH, and run ./dev bench again"
            )
        if contender in (MLX_ALONE, MLX_PATCHED, HAND_FOR_MLX) and not find_spec("mlx_lm"):
            return "mlx-lm is not installed: run ./dev bench, which installs its needs"
        if contender in (NUMBA, MLX_ON_ARRAYS) and not find_spec(contender.family):
            return f"{contender.title} is not installed: run ./dev bench, which installs its needs"
        if contender in (C_LOOP, HAND_FOR_MLX) and not self._c_loops().exists():
            return "the C loops are not built: run ./dev bench, which installs their needs"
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
        if contender.python_modules == ARRAY_WORKER or contender == HAND_FOR_MLX:
            environment["BENCH_CONTENDER"] = contender.name
            environment["BENCH_C_LOOPS"] = str(self._c_loops())
            environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(self.build / "python")])
        environment.update(contender.variables)
        return Worker(self._command(contender), environment | variables, contender.source_file)

    def import_crosswarp(self) -> Any:
        """For rows that are timed in this process."""
        os.environ["CROSSWARP_CACHE_DIR"] = str(self.scratch / "cache")
        sys.path.insert(0, str(self.build / "python"))
        try:
            return import_module("crosswarp")
        except ImportError as error:
            raise BenchError(f"the Python package is not built: {error}") from error

    def describe(self, contender: Contender) -> str:
        if reason := self.why_missing(contender):
            return f"{contender.title} is missing. {reason}"
        if contender in (LIBVIPS, PILLOW):  # Timed as whole processes, which take no requests.
            run = subprocess.run(self._command(contender), capture_output=True, text=True, cwd=ROOT)
            return (run.stdout or f"{contender.title} does not start: {run.stderr}").strip()
        try:
            with self.start(contender) as worker:
                return worker.describe()
        except BenchError as error:
            return f"{contender.title} does not start: {error}"

    def _command(self, contender: Contender) -> list[str]:
        modules = [word for module in contender.python_modules for word in ("-m", module)]
        return [*contender.launcher, os.fspath(self._program(contender)), *modules]

    def _program(self, contender: Contender) -> Path:
        if contender == TORCH:
            return self.torch / "bin/python"
        if contender.python_modules:
            return Path(sys.executable)
        return self.build / "bench" / contender.program

    def _c_loops(self) -> Path:
        return self.build / "bench/libc_loops.so"

    def _pocl_vendors(self) -> Path:
        return self.pocl / "etc/OpenCL/vendors"
