"""Estimates what experience adds to wages, net of who the worker is and where they work.

A regression with one dummy for each worker and firm would have 110,000 columns. Subtracting each
worker's mean and each firm's mean in turn, until nothing changes, gives the same slope.
"""

import time
from typing import Any

import crosswarp as cw
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def remove_effects(values: Array, groupings: list[Array], tolerance: float = 1e-8) -> Array:
    """What is left of `values` once each grouping's effects are removed."""
    residuals = np.array(values, np.float64)
    steps = []
    for groups in groupings:
        plan = cw.ScatterPlan(groups, groups.max() + 1)
        sizes = cw.scatter_add(np.zeros(plan.bins), plan, 1)
        steps.append((plan, np.maximum(sizes, 1)))
    change = np.inf
    while change > tolerance:
        change = 0
        for plan, sizes in steps:
            means = cw.scatter_add(np.zeros(plan.bins), plan, residuals) / sizes
            cw.map("r - mean", r=residuals, mean=cw.gather(means, plan), out=residuals)
            change = max(change, np.abs(means).max())
    return residuals


def slope(x: Array, y: Array, groupings: list[Array]) -> float:
    x, y = remove_effects(x, groupings), remove_effects(y, groupings)
    return float(cw.map_reduce("x * y", "sum", x=x, y=y) / cw.map_reduce("x * x", "sum", x=x))


def simulate(rows: int, workers: int, firms: int) -> tuple[Array, Array, list[Array]]:
    """Abler workers have more experience, which misleads a plain regression. The truth is 0.5."""
    rng = np.random.default_rng(0)
    worker, firm = rng.integers(workers, size=rows), rng.integers(firms, size=rows)
    effects = rng.normal(size=workers)[worker] + rng.normal(size=firms)[firm]
    experience = effects + rng.normal(size=rows)
    wage = 0.5 * experience + effects + rng.normal(size=rows)
    return experience, wage, [worker, firm]


if __name__ == "__main__":
    experience, wage, groupings = simulate(1_000_000, 100_000, 10_000)
    print(f"plain slope: {np.polyfit(experience, wage, 1)[0]:.2f}")
    start = time.perf_counter()
    estimate = slope(experience, wage, groupings)
    print(f"net of workers and firms: {estimate:.2f}, in {time.perf_counter() - start:.2f} s")
