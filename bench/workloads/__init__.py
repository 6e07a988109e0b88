"""Each package here is a workload, and lists its rows in ROWS."""

import importlib
import pkgutil

from bench.harness.rows import Row


def other_rows(package: str) -> list[Row]:
    """Those of every package but this one."""
    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return [row for name in names if name != package for row in importlib.import_module(name).ROWS]


def all_rows() -> list[Row]:
    rows = other_rows("")
    return sorted(rows, key=lambda row: row.table.name)
