import numpy as np

from bench.harness.job import Job, Output, exactly_summable
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    rows, columns = 2048, 4096
    x = exactly_summable(rows * columns).reshape(rows, columns)
    y = Output(x.cumsum(axis=1), np.float32)
    return Job(
        __file__,
        "scan",
        [x, y, np.uint32(rows), np.uint32(columns)],
        groups=(rows,),
        group_size=(256,),
    )


ROWS = [styled_row("scan", "Running sums along the rows of 2048 × 4096", job)]
