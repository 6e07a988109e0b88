import numpy as np

from bench.harness.job import Job, Output, random_floats, sized
from bench.harness.kernel_rows import kernel_row

COUNT = sized(2**24, 2**12)


def job(kernel: str, total_threads: int, count: int = COUNT) -> Job:
    x = random_floats(count, 0.01, 100)
    y = Output(1 / np.sqrt(x, dtype=np.float64), np.float32, relative=3e-7)
    return Job(__file__, kernel, [x, y, np.uint32(count)], total_threads=(total_threads,))


ROWS = [
    kernel_row(
        "inverse_sqrt",
        "`1 / sqrt(x)`, 2²⁴ floats, a thread each",
        lambda: job("inverse_sqrt", COUNT),
    ),
    kernel_row(
        "grid_stride",
        "`1 / sqrt(x)` as a grid-stride loop, 2¹⁶ threads",
        lambda: job("grid_stride", 2**16),
    ),
]
