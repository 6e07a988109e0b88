"""Runs MLX programs with custom Metal and CUDA kernels on machines that have neither."""

import os
import re
import sys
import threading
import warnings
from pathlib import Path
from types import FrameType, ModuleType

from crosswarp import LaunchError

__all__ = ["install"]

_lock = threading.Lock()


def install() -> None:
    """Makes MLX's Metal and CUDA kernels run through Crosswarp, and opens the gates before them.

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

        languages = _shown_languages()
        _tracing.install()
        _kernel.install()
        # Beside a real GPU, a library's fallback runs there, and beats its kernel on the CPU.
        if not mx.is_available(mx.Device(mx.gpu)):
            _gpu.install(languages)
    if names := _imported_too_early(mx):
        warnings.warn(
            f"crosswarp.mlx.install() came after the import of {', '.join(names)}. Kernels made "
            "at import will fail: call install() first, or run with python -m crosswarp.mlx",
            RuntimeWarning,
            stacklevel=2,
        )


def _shown_languages() -> list[str]:
    """Those whose `is_available()` becomes true."""
    chosen = os.environ.get("CROSSWARP_MLX_GPU", "")
    if chosen not in ("", "metal", "cuda"):
        raise LaunchError(f"CROSSWARP_MLX_GPU must be metal or cuda, but is {chosen!r}")
    return [chosen] if chosen else ["metal", "cuda"]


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
        text = Path(vars(module).get("__file__") or "").read_bytes()
    except OSError:
        return False
    return re.search(rb"fast\.(metal|cuda)_kernel\(", text) is not None
