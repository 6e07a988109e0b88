"""Runs MLX programs with custom Metal kernels on machines without Metal."""

import sys
import threading
import warnings
from pathlib import Path
from types import FrameType, ModuleType

__all__ = ["install"]

_lock = threading.Lock()


def install() -> None:
    """Makes `mx.fast.metal_kernel` run through Crosswarp, and opens the gates before such kernels.

    Call it before importing code that makes kernels. It does nothing if it was called before, or
    if MLX has Metal.
    """
    try:
        import mlx.core as mx
    except ImportError as error:
        raise ImportError(
            f'crosswarp.mlx needs MLX, which did not import ({error}): pip install "mlx[cpu]"'
        ) from error
    with _lock:
        if getattr(mx.fast.metal_kernel, "__module__", None) == f"{__name__}._kernel":
            return
        if mx.metal.is_available():
            return
        from . import _gpu, _kernel, _tracing

        _tracing.install()
        _kernel.install()
        # Beside a real GPU, a library's fallback runs there, and beats its kernel on the CPU.
        if not mx.is_available(mx.Device(mx.gpu)):
            _gpu.install()
    if names := _imported_too_early(mx):
        warnings.warn(
            f"crosswarp.mlx.install() came after the import of {', '.join(names)}. Kernels made "
            "at import will fail: call install() first, or run with python -m crosswarp.mlx",
            RuntimeWarning,
            stacklevel=2,
        )


def _imported_too_early(mx: ModuleType) -> list[str]:
    """The modules that mention custom kernels, and have finished loading."""
    running = set()
    frame: FrameType | None = sys._getframe()
    while frame:
        running.add(frame.f_globals.get("__name__"))
        frame = frame.f_back
    return [
        name
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and name not in running
        and not name.startswith(("mlx.", "crosswarp."))
        and any(value is mx for value in list(vars(module).values()))
        and _mentions_kernels(module)
    ]


def _mentions_kernels(module: ModuleType) -> bool:
    try:
        return b"fast.metal_kernel(" in Path(vars(module).get("__file__") or "").read_bytes()
    except OSError:
        return False
