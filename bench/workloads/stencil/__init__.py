import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job(n: int = 256) -> Job:
    rate = np.float32(0.1)
    x = random_floats((n, n, n), 0, 1)
    around = x[:-2, 1:-1, 1:-1] + x[2:, 1:-1, 1:-1] + x[1:-1, :-2, 1:-1] + x[1:-1, 2:, 1:-1]
    around += x[1:-1, 1:-1, :-2] + x[1:-1, 1:-1, 2:]
    expected = x.copy()
    expected[1:-1, 1:-1, 1:-1] += rate * (around - 6 * x[1:-1, 1:-1, 1:-1])
    y = Output(expected, np.float32, absolute=1e-6)
    return Job(__file__, "stencil", [x, y, np.uint32(n), rate], total_threads=(n, n, n))


ROWS = [styled_row("stencil", "7-point stencil on 256³", job)]
