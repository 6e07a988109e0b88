import numpy as np

from bench.harness.job import Job, Output, random_floats
from bench.harness.kernel_rows import styled_row


def job() -> Job:
    n, dt, top_speed = 2**20, np.float32(0.05), np.float32(4)
    particles = random_floats((n, 2, 4), -4, 4)
    particles[:, 0, 1] = np.abs(particles[:, 0, 1])
    expected = particles.astype(np.float64)
    position, velocity = expected[:, 0, :3], expected[:, 1, :3]
    toward = np.array([0, 2, 0]) - position
    squares = np.square(toward).sum(axis=1, keepdims=True) + 0.01
    velocity += dt * (toward / (squares * np.sqrt(squares)) + [0, -9.8, 0])
    velocity *= np.minimum(1, top_speed / np.linalg.norm(velocity, axis=1, keepdims=True))
    position += dt * velocity
    bounces = position[:, 1] < 0
    position[bounces, 1] *= -1
    velocity[bounces] *= [0.9, -0.5, 0.9]
    out = Output(expected, np.float32, absolute=1e-5, padding=slice(3, None, 4))
    return Job(
        __file__, "particles", [particles, out, np.uint32(n), dt, top_speed], total_threads=(n,)
    )


ROWS = [styled_row("particles", "A step of 2²⁰ particles in `float3`", job)]
