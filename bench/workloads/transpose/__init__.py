import math

import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    rows, columns = 3000, 4000
    x = random_floats((rows, columns), -1, 1)
    return Job(
        __file__,
        "transpose_tiles",
        [x, Output(x.T.copy(), np.float32), np.uint32(rows), np.uint32(columns)],
        groups=(math.ceil(columns / 32), math.ceil(rows / 32)),
        group_size=(32, 8),
        pocl_group_sizes=[(32, 8), (32, 32)],
    )


ROWS = [styled_row("transpose", "Transpose of 3000 × 4000 through group memory", job)]
