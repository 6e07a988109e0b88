import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    rows, band = 2**18, 2000
    random = np.random.default_rng(0)
    lengths = random.integers(8, 33, rows)
    starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    offsets = random.integers(-band, band, starts[-1])
    columns = ((np.arange(rows).repeat(lengths) + offsets) % rows).astype(np.int32)
    values, x = random_floats(columns.size, -1, 1), random_floats(rows, 0, 1)
    expected = np.add.reduceat(values.astype(np.float64) * x[columns], starts[:-1])
    y = Output(expected, np.float32, absolute=1e-5)
    arguments = [starts, columns, values, x, y, np.uint32(rows)]
    return Job(__file__, "sparse_matvec", arguments, total_threads=(rows,))


ROWS = [styled_row("sparse_matvec", "Sparse matrix-vector product, 2¹⁸ rows of 8 to 32", job)]
