"""`mx.fast.metal_kernel` and `mx.fast.cuda_kernel`, run by Crosswarp."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import mlx.core as mx

import crosswarp

from . import _gpu, _tracing
from ._patch import replace

_native_metal_kernel: Any = mx.fast.metal_kernel


class _Kernel:
    def __init__(self, native: Any, kernel: crosswarp.BodyKernel) -> None:
        self._native = native  # None for CUDA, which MLX cannot even record without a card.
        self._kernel = kernel

    def __call__(
        self,
        *,
        inputs: Sequence[Any],
        output_shapes: Sequence[Sequence[int]],
        output_dtypes: Sequence[mx.Dtype],
        grid: Sequence[int],
        threadgroup: Sequence[int],
        template: Sequence[tuple[str, Any]] | None = None,
        init_value: float | None = None,
        verbose: bool = False,
        stream: Any = None,
    ) -> list[mx.array]:
        if stream is not None and not _gpu.is_gpu(stream):
            _require_gpu(stream)
        arrays = [x if isinstance(x, mx.array) else mx.array(x) for x in inputs]
        options = {
            "output_shapes": output_shapes,
            "output_dtypes": output_dtypes,
            "grid": grid,
            "threadgroup": threadgroup,
            "template": template,
            "init_value": init_value,
            "verbose": verbose,
        }
        if _tracing.evaluate(arrays):
            return list(_tracing.depend_on(arrays, self._launch(arrays, options)))
        if _tracing.can_defer():
            return self._defer(arrays, _snapshot(options))
        if self._native is not None:
            with suppress(RuntimeError):
                return list(self._native(inputs=arrays, **options))  # Only mx.export_function can.
        raise _tracing.unknown_trace_error()

    def _launch(self, arrays: list[mx.array], options: dict[str, Any]) -> list[mx.array]:
        outputs = self._kernel(inputs=arrays, **options)
        # Outputs are of the inputs' kind, if there are any.
        return outputs if arrays else [mx.from_dlpack(output) for output in outputs]

    def _defer(self, arrays: list[mx.array], options: dict[str, Any]) -> list[mx.array]:
        def launch(values: list[mx.array]) -> list[mx.array]:
            outputs = self._launch(values, options)
            options["verbose"] = False  # MLX prints once a trace.
            return outputs

        shapes, dtypes = options["output_shapes"], options["output_dtypes"]
        if len(shapes) != len(dtypes):
            raise crosswarp.LaunchError(
                f"got {len(shapes)} output_shapes but {len(dtypes)} output_dtypes; "
                "give one of each for every output"
            )
        return _tracing.defer(launch, arrays, shapes, dtypes)


def _require_gpu(stream: Any) -> None:
    if getattr(stream, "device", stream) != mx.gpu:
        raise crosswarp.LaunchError(
            f"[custom_kernel] Only supports the GPU, as in MLX, but got stream={stream!r}. "
            "Leave it out, or give mx.gpu."
        )


def _snapshot(value: Any) -> Any:
    """A copy that later changes to the caller's lists do not reach."""
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    return tuple(map(_snapshot, value)) if isinstance(value, list | tuple) else value


def metal_kernel(*args: Any, **kwargs: Any) -> _Kernel:
    return _Kernel(_native_metal_kernel(*args, **kwargs), crosswarp.metal_kernel(*args, **kwargs))


def cuda_kernel(*args: Any, **kwargs: Any) -> _Kernel:
    return _Kernel(None, crosswarp.cuda_kernel(*args, **kwargs))


def install() -> None:
    replace(mx.fast, metal_kernel)
    if hasattr(mx.fast, "cuda_kernel") and not mx.cuda.is_available():
        replace(mx.fast, cuda_kernel)
