"""mlx-lm's own kernels under crosswarp.mlx, beside what it runs on the CPU without the patch."""

from bench.harness.array_rows import case_row
from bench.harness.contenders import HAND_FOR_MLX, MLX_ALONE, MLX_PATCHED
from bench.harness.rows import Ratio, Row, Table

SPEED_OVER_MLX = Ratio("Speed-up", MLX_ALONE, MLX_PATCHED)
CONTENDERS = [MLX_PATCHED, MLX_ALONE]
MLX_OVER_HAND = Ratio("Time over hand C++", MLX_PATCHED, HAND_FOR_MLX)
BESIDE_HAND = Table(
    "mlx_lm", "mlx-lm's kernel", [*CONTENDERS, HAND_FOR_MLX], [SPEED_OVER_MLX, MLX_OVER_HAND]
)
RECURRENCES = Table("recurrences", "Other recurrence", CONTENDERS, [SPEED_OVER_MLX])
GATED = Table("gated", "Other gated kernel", CONTENDERS, [SPEED_OVER_MLX])
NO_KERNELS = Table("no_kernels", "MLX program without kernels", CONTENDERS, [SPEED_OVER_MLX])


def row(name: str, title: str, table: Table) -> Row:
    """`name` is that of a case in cases.py."""
    return case_row(name, title, table, name)


ROWS = [
    row("gated_delta", "`gated_delta`, Qwen3-Next, 64 tokens", BESIDE_HAND),
    row("ssm_batch", "`ssm`, Mamba-2 2.7B, a token of 8 sequences", BESIDE_HAND),
    row("bitnet", "BitNet product, 2560 × 6912, 4 tokens", BESIDE_HAND),
    row("kl_loss", "KL loss and gradient, 16 × 151,936", BESIDE_HAND),
    row("gated_delta_decode", "`gated_delta`, Qwen3-Next, 1 token", RECURRENCES),
    row("gated_delta_vector", "`gated_delta`, Kimi Linear, 64 tokens", RECURRENCES),
    row("ssm", "`ssm`, Mamba-2 2.7B, 1 token", RECURRENCES),
    row("rwkv7", "`rwkv7`, RWKV-7 1.5B, 64 tokens", RECURRENCES),
    row("rwkv7_decode", "`rwkv7`, RWKV-7 1.5B, 1 token", RECURRENCES),
    row("js_loss", "JS loss and gradient, 16 × 151,936", GATED),
    row("attention_residuals", "Attention residuals, 4 × 7,168, 1 token", GATED),
    row("sinkhorn", "Sinkhorn, 4 × 4, 1 token", GATED),
    row("llama_generation", "A small Llama generates 16 tokens", NO_KERNELS),
    row("compiled_call", "A compiled function of 16 floats", NO_KERNELS),
]
