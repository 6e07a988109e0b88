"""Notices Dask's arrays and workers, without importing Dask."""

import os
import sys
from collections.abc import Iterable
from typing import Any


def dask_backend(operands: Iterable[object]) -> Any:
    """The module `crosswarp._dask` if one of the operands is a Dask array, else None."""
    array = getattr(sys.modules.get("dask.array"), "Array", None)
    if array is None or not any(isinstance(operand, array) for operand in operands):
        return None
    from crosswarp import _dask

    return _dask


def is_dask_worker() -> bool:
    """Whether Dask runs this process for a worker, and not for a client with workers inside."""
    # A nanny names the process before that imports the main module, or has a worker.
    process = sys.modules.get("multiprocessing.process")
    if process and process.current_process().name.startswith("Dask Worker process"):
        return True
    distributed = sys.modules.get("distributed")
    workers = getattr(getattr(distributed, "Worker", None), "_instances", ())
    schedulers = getattr(getattr(distributed, "Scheduler", None), "_instances", ())
    return len(workers) > 0 and len(schedulers) == 0


def share_cores() -> None:
    """Dask gives a worker a thread for each of its cores, so a task keeps to its own thread."""
    if is_dask_worker():
        os.environ.setdefault("CROSSWARP_THREADS", "1")
