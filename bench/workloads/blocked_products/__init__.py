from functools import partial

import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job(kernel: str, threads: int) -> Job:
    n = 768
    a, b = random_floats((2, n, n), -1, 1)
    c = Output(a.astype(np.float64) @ b.astype(np.float64), np.float32, absolute=5e-4)
    return Job(
        __file__,
        kernel,
        [a, b, c, np.int32(n)],
        groups=(n // 64, n // 64),
        group_size=(threads,),
        pocl_group_sizes=[(threads,)],
    )


ROWS = [
    styled_row(
        "register_tiles",
        "Matrix product 768², 4 × 4 results a thread",
        partial(job, "register_tiles", 256),
    ),
    styled_row(
        "simdgroup_tiles",
        "Matrix product 768², with `simdgroup_matrix`",
        partial(job, "simdgroup_tiles", 128),
        has_opencl_twin=False,
    ),
]
