import numpy as np

from bench.harness.job import Job, Output, random_floats, sized
from bench.harness.kernel_rows import kernel_row, scaling_row

BODIES = sized(8192, 64)


def job(n: int = BODIES) -> Job:
    softening = np.float32(0.01)
    bodies = random_floats((n, 4), 0, 1)
    positions = np.ascontiguousarray(bodies[:, :3].T, dtype=np.float64)
    masses = bodies[:, 3].astype(np.float64)
    expected = np.zeros((n, 4))
    for i in range(n):
        offsets = positions - positions[:, i, None]
        squares = np.einsum("ij,ij->j", offsets, offsets) + softening
        expected[i, :3] = offsets @ (masses / (squares * np.sqrt(squares)))
    accelerations = Output(expected, np.float32, absolute=2e-5 * np.abs(expected).max())
    return Job(
        __file__, "nbody", [bodies, accelerations, np.uint32(n), softening], total_threads=(n,)
    )


TITLE = "N-body, 8,192 bodies"
ROWS = [kernel_row("nbody", TITLE, job), scaling_row("nbody", TITLE, job)]
