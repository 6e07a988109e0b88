import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    rows, columns, group = 14336, 4096, 64
    weights = np.random.default_rng(0).integers(2**32, size=(rows, columns // 8), dtype=np.uint32)
    scales, biases = random_floats((2, rows, columns // group), -0.02, 0.02).astype(np.float16)
    x = random_floats(columns, -1, 1).astype(np.float16)
    packed = weights.view(np.uint8).reshape(rows, -1, group // 2)
    factors = x.astype(np.float32).reshape(-1, group)
    dots = np.einsum("rgi,gi->rg", packed & 15, factors[:, 0::2].copy())
    dots += np.einsum("rgi,gi->rg", packed >> 4, factors[:, 1::2].copy())
    expected = (scales * dots + biases * factors.sum(axis=1)).sum(axis=1, dtype=np.float64)
    y = Output(expected, np.float16, relative=1e-3, absolute=1e-3)
    return Job(
        __file__,
        "quantized_matvec",
        [weights, scales, biases, x, y, np.int32(rows), np.int32(columns)],
        groups=(rows // 8,),
        group_size=(32, 2),
        pocl_group_sizes=[(32, 2)],
    )


ROWS = [styled_row("quantized_matvec", "4-bit matrix-vector product, 14,336 × 4096", job)]
