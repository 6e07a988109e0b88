"""Every Metal kernel of the two kernel tables, for what compiles them and needs no data."""

from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parents[1] / "workloads"


@dataclass(frozen=True)
class Listed:
    workload: str
    name: str
    group_size: str = "256"

    @property
    def file(self) -> Path:
        return WORKLOADS / self.workload / "kernel.metal"

    def options(self) -> list[str]:
        """For `crosswarp compile`."""
        return ["--kernel", self.name, "--group-size", self.group_size]


WITH_CUDA_TWINS = [
    Listed("inverse_sqrt", "inverse_sqrt"),
    Listed("inverse_sqrt", "grid_stride"),
    Listed("exp", "exponential"),
    Listed("tree_sum", "tree_sum"),
    Listed("softmax", "softmax"),
    Listed("matmul", "matmul", "16,16"),
    Listed("mandelbrot", "mandelbrot", "16,16"),
    Listed("scatter_add", "scatter_add"),
    Listed("blur", "blur", "16,16"),
    Listed("nbody", "nbody"),
]
ALL = [
    *WITH_CUDA_TWINS,
    Listed("attention", "attention", "32,8"),
    Listed("bitonic_sort", "bitonic_sort", "1024"),
    Listed("blocked_products", "register_tiles"),
    Listed("blocked_products", "simdgroup_tiles", "128"),
    Listed("integer_hash", "integer_hash"),
    Listed("layer_norm", "layer_norm_half", "512"),
    Listed("layer_norm", "layer_norm_bfloat", "512"),
    Listed("particles", "particles"),
    Listed("quantized_matvec", "quantized_matvec", "32,2"),
    Listed("scan", "scan"),
    Listed("sparse_matvec", "sparse_matvec"),
    Listed("stencil", "stencil"),
    Listed("transpose", "transpose_tiles", "32,8"),
]
