import numpy as np

from bench.harness.job import Job, Output, exactly_summable, sized
from bench.harness.kernel_rows import kernel_row


def job() -> Job:
    x = exactly_summable(sized(2**24, 2**12))
    total = Output(x.sum(dtype=np.float64, keepdims=True), np.float32, initial=0)
    return Job(
        __file__,
        "tree_sum",
        [x, total, np.uint32(x.size)],
        total_threads=(x.size,),
        group_size=(256,),
    )


ROWS = [kernel_row("tree_sum", "Sum of 2²⁴ floats by a tree in group memory", job)]
