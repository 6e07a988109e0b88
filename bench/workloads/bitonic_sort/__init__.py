import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job(rows: int = 1024) -> Job:
    length = 1024
    x = random_floats((rows, length), -1, 1)
    return Job(
        __file__,
        "bitonic_sort",
        [x, Output(np.sort(x, axis=1), np.float32), np.uint32(rows)],
        groups=(rows,),
        group_size=(length,),
        pocl_group_sizes=[(length,)],
    )


ROWS = [styled_row("bitonic_sort", "Bitonic sort of 1024 rows of 1024", job)]
