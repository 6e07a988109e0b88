import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    heads, key_heads, length, size = 32, 8, 8192, 128
    scale = np.float32(size**-0.5)
    queries = random_floats((key_heads, heads // key_heads, size), -2, 2).astype(np.float16)
    values, keys = random_floats((2, key_heads, length, size), -2, 2).astype(np.float16)
    powers = np.exp(scale * (queries.astype(np.float64) @ keys.astype(np.float64).mT))
    expected = powers / powers.sum(axis=2, keepdims=True) @ values.astype(np.float64)
    out = Output(expected, np.float16, relative=1e-3, absolute=1e-5)
    sizes = np.int32(heads), np.int32(key_heads), np.int32(length)
    return Job(
        __file__,
        "attention",
        [queries, keys, values, out, *sizes, scale],
        groups=(heads,),
        group_size=(32, 8),
        pocl_group_sizes=[(32, 8)],
    )


ROWS = [styled_row("attention", "Attention with an online softmax, 32 heads × 8,192 keys", job)]
