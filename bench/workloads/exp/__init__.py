import numpy as np

from bench.harness.job import Job, Output, random_floats, sized
from bench.harness.kernel_rows import kernel_row

COUNT = sized(2**24, 2**12)


def job(count: int = COUNT) -> Job:
    x = random_floats(count, -10, 10)
    y = Output(np.exp(x, dtype=np.float64), np.float32, relative=5e-7)
    return Job(__file__, "exponential", [x, y, np.uint32(x.size)], total_threads=(x.size,))


ROWS = [kernel_row("exp", "`exp`, 2²⁴ floats", job)]
