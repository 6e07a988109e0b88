"""The peer: a workload's kernel.cu, built ahead of time by nvcc -O3."""

import ctypes
import functools
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import c_uint, c_void_p
from pathlib import Path

import numpy as np

from bench.harness.job import Array, BenchError, Job, Output, Size
from bench.workloads.nvidia.card import the_card, the_clock

# Where the kernel's design leaves the block free, the peer gets the fastest of these.
BLOCKS: dict[int, list[Size]] = {
    1: [(64,), (128,), (256,), (512,), (1024,)],
    2: [(16, 16), (32, 8), (128, 2), (256, 1)],
}


def version() -> str:
    text = subprocess.run(["nvcc", "--version"], capture_output=True, text=True, check=False).stdout
    return "nvcc " + text.partition("release ")[2].partition("\n")[0]


@functools.cache
def build(source: Path, kernel: str, architecture: str, folder: Path) -> Path:
    library = folder / f"nvcc-{source.parent.name}-{kernel}.so"
    command = ["nvcc", "-O3", f"-arch={architecture}", "-shared", "-Xcompiler", "-fPIC"]
    if "<<<" in source.read_text():
        command += ["-rdc=true", "-lcudadevrt"]
    command += [f"-I{source.parent}", f"-DSOURCE=<{source.name}>", f"-DKERNEL={kernel}"]
    command += [str(Path(__file__).with_name("peer.cu")), "-o", str(library)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"nvcc failed: {run.stderr}")
    return library


def checked_launch(job: Job, folder: Path, stack: ExitStack) -> tuple[Callable[[], None], Size]:
    """A function that queues the job's launch, and the block that it has."""
    card = the_card()
    source = Path(job.module_file).with_name("kernel.cu")
    library = build(source, job.kernel, card.architecture, folder)
    launch_kernel = ctypes.CDLL(str(library)).launch_kernel
    stream = card.new("cuStreamCreate", 0)
    hosts = [
        a.before_launch() if isinstance(a, Output) else np.array(a, order="C")
        for a in job.arguments
    ]
    values = [_on_card(host, stack) if host.ndim else host for host in hosts]

    def launcher(block: Size) -> Callable[[], None]:
        totals = zip(job.total_threads or (), block, strict=False)
        sizes = [job.groups or [-(-total // side) for total, side in totals], block]
        grid, threads = ((c_uint * 3)(*[*size, 1, 1][:3]) for size in sizes)

        def launch() -> None:
            arguments = (c_void_p * len(values))(*(value.ctypes.data for value in values))
            if error := launch_kernel(grid, threads, arguments, stream):
                raise BenchError(f"the launch gave CUDA's error {error}")

        return launch

    blocks = [job.group_size] if job.group_size else BLOCKS[len(job.total_threads or ())]
    launcher(blocks[0])()
    for argument, host, value in zip(job.arguments, hosts, values, strict=True):
        if isinstance(argument, Output):
            card.copy("DtoH", c_void_p(host.ctypes.data), c_void_p(int(value)), host.nbytes, stream)
            card.wait()
            argument.check(host)
    best = min(blocks, key=lambda block: the_clock().seconds_for(launcher(block), 5))
    return launcher(best), best


def _on_card(host: Array, stack: ExitStack) -> Array:
    """The copy's address, as a kernel's argument."""
    card = the_card()
    address = card.allocate(host.nbytes)
    stack.callback(card.free, address)
    card.copy("HtoD", address, c_void_p(host.ctypes.data), host.nbytes, c_void_p())
    card.wait()
    return np.array(address.value, np.uint64)
