"""Maps and reductions, beside NumPy, PyTorch, Numba and MLX."""

from bench.harness.array_rows import ARRAYS, case_row

CASES = f"{__name__}.cases"

ROWS = [
    case_row("fused_map", "`a * b + sin(c)`, 2²⁴ floats", ARRAYS, f"{CASES}:fused_map"),
    case_row("total", "Sum of 2²⁴ floats", ARRAYS, f"{CASES}:total"),
    case_row("column_totals", "Sum along axis 0 of 4096²", ARRAYS, f"{CASES}:column_totals"),
    case_row("row_totals", "Sum along axis 1 of 4096²", ARRAYS, f"{CASES}:row_totals"),
]
