import numpy as np

from bench.harness.job import Job, Output, sized
from bench.harness.kernel_rows import kernel_row

SIZE = sized(7000, 70)


def job(size: int = SIZE) -> Job:
    image = np.random.default_rng(0).integers(256, size=(size, size), dtype=np.uint8)
    padded = np.pad(image, 1, mode="edge")
    sums = np.zeros(image.shape, np.uint16)
    for dy, dx in np.ndindex(3, 3):
        sums += padded[dy : dy + size, dx : dx + size]
    blurred = Output(sums // 9, np.uint8)
    return Job(
        __file__,
        "blur",
        [image, blurred, np.int32(size), np.int32(size)],
        total_threads=(size, size),
    )


ROWS = [kernel_row("blur", "3 × 3 blur of 7000² bytes", job)]
