"""Each package here is a workload, and lists its rows in ROWS."""

import importlib
import pkgutil

from bench.harness.rows import Row


def all_rows() -> list[Row]:
    modules = (
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    )
    rows: list[Row] = [row for module in modules for row in module.ROWS]
    return sorted(rows, key=lambda row: row.table.name)
