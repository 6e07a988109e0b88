import numpy as np

from bench.harness.job import Job, Output, random_floats, sized
from bench.harness.kernel_rows import kernel_row


def job() -> Job:
    rows, columns = sized(4096, 4), 1024
    x = random_floats((rows, columns), -5, 5)
    powers = np.exp(x, dtype=np.float64)
    y = Output(powers / powers.sum(axis=1, keepdims=True), np.float32, relative=1e-5)
    return Job(
        __file__,
        "softmax",
        [x, y, np.uint32(rows), np.uint32(columns)],
        groups=(rows,),
        group_size=(256,),
    )


ROWS = [kernel_row("softmax", "Softmax of 4096 × 1024, with SIMD functions", job)]
