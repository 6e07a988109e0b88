"""The project's speed targets, each with a first goal and a later one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from bench.harness.array_rows import SPEED_OVER_BEST
from bench.harness.kernel_rows import CUDA_OVER_METAL, SPEED_OVER_POCL, TIME_OVER_HAND, TWO_OVER_ONE
from bench.harness.rows import Ratio, Result, Row, select_rows
from bench.workloads import checking, nvidia
from bench.workloads.compiling import LONG_OVER_SHORT, SHARE_OF_LIMIT
from bench.workloads.images import SPEED_OVER_LIBVIPS
from bench.workloads.indexed import (
    GATHER_OVER_BEST,
    NAIVE_OVER_OURS,
    PLAN_OVER_NONE,
    SCATTER_OVER_BEST,
    SPEED_OVER_C,
)
from bench.workloads.mlx_lm import MLX_OVER_HAND, SPEED_OVER_MLX
from bench.workloads.nested import MEMORY_OVER_ALLOWANCE, TIME_OVER_ALLOWANCE
from bench.workloads.python_calls import TIME_OVER_NP_ADD


@dataclass(frozen=True)
class Target:
    title: str
    rows: str
    """A filter, as on the command line."""
    ratio: Ratio
    first: float
    then: float
    combine: Callable[[list[float]], float] = min
    is_ceiling: bool = False

    def is_met(self, value: float, goal: float) -> bool:
        return value <= goal if self.is_ceiling else value >= goal


TARGETS = [
    Target("Speed over PoCL, geometric mean", "kernels", SPEED_OVER_POCL, 3, 8, geometric_mean),
    Target("Speed over PoCL, worst row", "kernels", SPEED_OVER_POCL, 1, 1.5),
    Target(
        "Time over hand C++, geometric mean",
        "kernels",
        TIME_OVER_HAND,
        4,
        1.5,
        geometric_mean,
        is_ceiling=True,
    ),
    Target(
        "Library-style kernels, time over hand C++, geometric mean",
        "styled",
        TIME_OVER_HAND,
        2.5,
        2.5,
        geometric_mean,
        is_ceiling=True,
    ),
    Target("Library-style kernels, speed over PoCL, worst row", "styled", SPEED_OVER_POCL, 1, 1),
    Target("CUDA twin over Metal, worst row", "kernels", CUDA_OVER_METAL, 1.1, 1.1, max, True),
    Target(
        "Child launches over their allowance, worst", "nested", TIME_OVER_ALLOWANCE, 1, 1, max, True
    ),
    Target(
        "Pending launches over their allowance", "pending", MEMORY_OVER_ALLOWANCE, 1, 1, max, True
    ),
    Target(
        "Guards on over off, geometric mean",
        "safety",
        checking.GUARDS_OVER_NONE,
        1.1,
        1.1,
        geometric_mean,
        True,
    ),
    Target(
        "Guards on over off, worst row", "safety", checking.GUARDS_OVER_NONE, 1.3, 1.3, max, True
    ),
    Target(
        "Checked over plain, worst row", "safety", checking.CHECKED_OVER_PLAIN, 30, 30, max, True
    ),
    Target("Checker over Oclgrind, worst row", "simulated", checking.SPEED_OVER_OCLGRIND, 20, 20),
    Target(
        "Checker's memory over the arrays', worst row",
        "shadow",
        checking.MEMORY_OVER_ARRAYS,
        5,
        5,
        max,
        True,
    ),
    Target("Empty launch, speed over PoCL", "empty_launch", SPEED_OVER_POCL, 5, 20),
    Target("New kernel, speed over PoCL", "new_kernel", SPEED_OVER_POCL, 1, 4),
    Target("New kernel in a new process, speed over PoCL", "first_kernel", SPEED_OVER_POCL, 1, 4),
    Target(
        "Cached kernel in a new process, speed over PoCL", "cached_kernel", SPEED_OVER_POCL, 3, 10
    ),
    Target("Compile time for ten times the length", "growth", LONG_OVER_SHORT, 12, 12, max, True),
    Target("Longest compile time over 5 s", "longest", SHARE_OF_LIMIT, 1, 1, max, True),
    Target("Python launch over np.add", "python_launch", TIME_OVER_NP_ADD, 3, 3, is_ceiling=True),
    Target("Python body call over np.add", "python_body", TIME_OVER_NP_ADD, 8, 8, is_ceiling=True),
    Target("Two threads over one, worst compute-bound row", "scaling", TWO_OVER_ONE, 1.8, 1.9),
    Target("Fused map, speed over the best peer", "fused_map", SPEED_OVER_BEST, 1.4, 1.4),
    Target("Sums, speed over the best peer, worst", "total,_totals", SPEED_OVER_BEST, 1, 1),
    Target("Scatter-add into 100 random bins", "into_random_e2", SCATTER_OVER_BEST, 2, 2),
    Target("Scatter-add into 10⁵ random bins", "into_random_e5", SCATTER_OVER_BEST, 1.1, 1.1),
    Target("Scatter-add into 10⁷ random bins", "into_random_e7", SCATTER_OVER_BEST, 1.3, 1.3),
    Target("Scatter-add into sorted bins, worst", "into_sorted", SCATTER_OVER_BEST, 3, 3),
    Target("Scatter-add over the serial C loop, worst", "spreads", SPEED_OVER_C, 1, 1),
    Target("A plan over none, 10⁷ random bins", "into_random_e7", PLAN_OVER_NONE, 1.5, 1.5),
    Target(
        "Naive kernel's time over scatter_add, worst",
        "into_random_e2,into_random_e5,into_sorted",
        NAIVE_OVER_OURS,
        1.5,
        1.5,
        max,
        is_ceiling=True,
    ),
    Target("Gather, speed over the best peer, worst", "gathers", GATHER_OVER_BEST, 1, 1),
    Target(
        "mlx-lm's recurrences over their fallbacks, worst",
        "recurrences,gated_delta,ssm_batch",
        SPEED_OVER_MLX,
        3,
        3,
    ),
    Target(
        "Other gated kernels over their fallbacks, worst",
        "gated,bitnet,kl_loss",
        SPEED_OVER_MLX,
        1,
        1,
    ),
    Target(
        "mlx-lm's kernels, time over hand C++, geometric mean",
        "mlx_lm",
        MLX_OVER_HAND,
        2.5,
        2.5,
        geometric_mean,
        is_ceiling=True,
    ),
    Target("Patched MLX without kernels, worst", "no_kernels", SPEED_OVER_MLX, 0.95, 1),
    Target("JPEG formula, speed over libvips", "jpeg_formula", SPEED_OVER_LIBVIPS, 1.3, 1.3),
    Target("JPEG blur, speed over libvips", "jpeg_box", SPEED_OVER_LIBVIPS, 0.9, 0.9),
    Target("PNG blur, speed over libvips", "png_box", SPEED_OVER_LIBVIPS, 1, 1),
    *(
        Target(f"{ratio.title}, geometric mean", "nvidia", ratio, 1.05, 1.05, geometric_mean, True)
        for ratio in nvidia.KERNELS.ratios
    ),
    Target("Maps and sums on a card, worst", "nvidia_streaming", nvidia.SHARE_OF_COPY, 0.85, 0.85),
    Target("Scatter-add on a card", "nvidia_scatter", nvidia.SPEED_OVER_ATOMICS, 10, 10),
    Target("Child launches on a card, worst", "nvidia_children", nvidia.SPEED_OVER_NVIDIA, 5, 5),
]


@dataclass(frozen=True)
class Verdict:
    target: Target
    value: float | None
    """Over the rows that were measured."""
    measured_rows: int
    total_rows: int

    def meets(self, goal: float) -> bool | None:
        """None unless every row of the target was measured."""
        if self.value is None or self.measured_rows < self.total_rows:
            return None
        return self.target.is_met(self.value, goal)


def judge(all_rows: Sequence[Row], results: Sequence[Result]) -> list[Verdict]:
    """A verdict on each target that one of the results bears on."""
    verdicts = []
    for target in TARGETS:
        names = {row.name for row in select_rows(all_rows, target.rows) if row.has(target.ratio)}
        ratios = [result.ratio(target.ratio) for result in results if result.row.name in names]
        measured = [ratio for ratio in ratios if ratio is not None]
        if ratios:
            value = target.combine(measured) if measured else None
            verdicts.append(Verdict(target, value, len(measured), len(names)))
    return verdicts
