import numpy as np

from bench.harness.job import Argument, Job, Output, exactly_summable, sized
from bench.harness.kernel_rows import kernel_row


def job(bin_count: int) -> Job:
    x = exactly_summable(sized(10**7, 10**4))
    refs = np.random.default_rng(1).integers(bin_count, size=x.size, dtype=np.uint32)
    bins = Output(np.bincount(refs, x, bin_count), np.float32, initial=0)
    arguments: list[Argument] = [x, refs, bins, np.uint32(x.size), np.uint32(bin_count)]
    return Job(__file__, "scatter_add", arguments, total_threads=(x.size,), is_contended=True)


ROWS = [
    kernel_row("scatter_few", "Atomic scatter-add of 10⁷ floats into 100 bins", lambda: job(100)),
    kernel_row(
        "scatter_many", "Atomic scatter-add of 10⁷ floats into 10⁵ bins", lambda: job(10**5)
    ),
]
