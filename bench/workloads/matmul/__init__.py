import numpy as np

from bench.harness.job import Job, Output, random_floats, sized
from bench.harness.kernel_rows import kernel_row, scaling_row

SIZE = sized(1024, 32)


def job(n: int = SIZE) -> Job:
    a, b = random_floats((2, n, n), -1, 1)
    c = Output(a.astype(np.float64) @ b.astype(np.float64), np.float32, absolute=5e-4)
    return Job(
        __file__,
        "matmul",
        [a, b, c, np.uint32(n)],
        total_threads=(n, n),
        group_size=(16, 16),
        pocl_group_sizes=[(16, 16)],
    )


TITLE = "Matrix product 1024², in 16 × 16 tiles"
ROWS = [kernel_row("matmul", TITLE, job), scaling_row("matmul", TITLE, job)]
