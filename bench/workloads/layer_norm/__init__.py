from functools import partial

import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job(element: str) -> Job:
    import ml_dtypes

    dtype, rounding = {"half": (np.float16, 2**-11), "bfloat": (ml_dtypes.bfloat16, 2**-8)}[element]
    rows, columns, epsilon = 4096, 4096, np.float32(1e-5)
    x = random_floats((rows, columns), -2, 4).astype(dtype)
    gain, bias = random_floats((2, columns), -1, 1).astype(dtype)
    expected = x.astype(np.float32)
    expected -= expected.mean(axis=1, keepdims=True)
    expected /= np.sqrt(np.square(expected).mean(axis=1, keepdims=True) + epsilon)
    expected = expected * gain.astype(np.float32) + bias.astype(np.float32)
    y = Output(expected, dtype, relative=rounding, absolute=1e-5)
    return Job(
        __file__,
        f"layer_norm_{element}",
        [x, gain, bias, y, np.uint32(rows), np.uint32(columns), epsilon],
        groups=(rows,),
        group_size=(columns // 8,),
        pocl_group_sizes=[(columns // 8,)],
    )


ROWS = [
    styled_row(f"layer_norm_{each}", f"Layer norm of 4096² in `{each}`", partial(job, each))
    for each in ("half", "bfloat")
]
