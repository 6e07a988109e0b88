import numpy as np

from bench.harness.job import Array, Job, Output, sized
from bench.harness.kernel_rows import kernel_row, scaling_row

SIZE = sized(2048, 64)
MAX_STEPS = 256


def count_steps(c: Array) -> Array:
    steps = np.full(c.size, MAX_STEPS)
    pixels = np.arange(c.size)
    z = np.zeros_like(c)
    for step in range(MAX_STEPS):
        inside = np.abs(z) <= 2
        if not inside.all():
            steps[pixels[~inside]] = step
            pixels, z, c = pixels[inside], z[inside], c[inside]
        z = z * z + c
    return steps


def job(size: int = SIZE) -> Job:
    axis = 3 * np.arange(size) / size
    plane = ((axis - 2) + 1j * (axis[:, None] - 1.5)).astype(np.complex64)
    expected = np.concatenate([count_steps(strip) for strip in plane.reshape(64, -1)])
    # Orbits at the set's edge are chaotic: there the count depends on which products are fused.
    steps = Output(expected, np.int32, share_may_differ=0.002)
    return Job(
        __file__,
        "mandelbrot",
        [steps, np.uint32(size), np.int32(MAX_STEPS)],
        total_threads=(size, size),
    )


TITLE = "Mandelbrot 2048², 256 steps"
ROWS = [kernel_row("mandelbrot", TITLE, job), scaling_row("mandelbrot", TITLE, job)]
