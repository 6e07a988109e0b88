"""Shows MLX programs a GPU, so that they choose their kernels.

To MLX's native code `mx.gpu` is the CPU, so every operation takes it as its `stream`. Only Python
tells the two apart, and that is enough for `mx.stream(mx.cpu)` to close the gates as on a Mac.
"""

import os
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ._patch import replace

_Device: Any = mx.Device
_StreamContext: Any = mx.StreamContext
_native_gpu = mx.gpu
_default_device = mx.default_device
_set_default_device = mx.set_default_device
_device_count = mx.device_count
_device_info = mx.device_info

# What Apple's GPUs report as the most buffers that can be alive.
_RESOURCE_LIMIT = 499_000


class _Gpu(_Device):  # type: ignore[misc]
    """Stands for both `Device(gpu, 0)` and `DeviceType.gpu`."""

    name = _native_gpu.name
    value = _native_gpu.value

    def __init__(self, text: str) -> None:
        super().__init__(mx.cpu)
        self._text = text

    @property
    def type(self) -> "_Gpu":
        return _GPU_TYPE

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Gpu) or other is _native_gpu

    def __hash__(self) -> int:
        return hash(_native_gpu)

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> str:
        return "_GPU_TYPE" if self is _GPU_TYPE else "_GPU"


_GPU_TYPE = _Gpu("DeviceType.gpu")
_GPU = _Gpu("Device(gpu, 0)")

_default_is_gpu = True

# Streams take no attributes, so those made for the GPU are known by identity. MLX makes a new
# object each time it returns a stream; we keep one for each.
_gpu_streams: dict[str, Any] = {}
_gpu_stream_ids: set[int] = set()


def is_gpu(stream_or_device: object) -> bool:
    return isinstance(stream_or_device, _Gpu) or id(stream_or_device) in _gpu_stream_ids


class _DeviceClass(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _Device)


class Device(metaclass=_DeviceClass):
    def __new__(cls, type: Any, index: int = 0) -> Any:
        if isinstance(type, _Gpu):
            return _GPU if index == 0 else _Device(_native_gpu, index)
        return _Device(type, index)


class StreamContext:
    def __init__(self, s: Any) -> None:
        self._native = _StreamContext(s)
        self._is_gpu = is_gpu(s)

    def __enter__(self) -> None:
        global _default_is_gpu
        self._native.__enter__()
        self._was_gpu, _default_is_gpu = _default_is_gpu, self._is_gpu

    def __exit__(self, *exception: object) -> None:
        global _default_is_gpu
        _default_is_gpu = self._was_gpu
        self._native.__exit__(*exception)


def stream(s: Any) -> StreamContext:
    return StreamContext(s)


def default_device() -> Any:
    return _GPU if _default_is_gpu else _default_device()


def set_default_device(device: Any) -> None:
    global _default_is_gpu
    _set_default_device(device)
    _default_is_gpu = is_gpu(device)


def device_count(device_type: Any) -> int:
    return 1 if is_gpu(device_type) else _device_count(device_type)


def device_info(d: Any = None) -> dict[str, str | int]:
    return _gpu_info() if is_gpu(default_device() if d is None else d) else _device_info(d)


def is_available() -> bool:
    return True


def _gpu_info() -> dict[str, str | int]:
    memory_size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "memory_size": memory_size,
        "max_buffer_length": memory_size,
        "max_recommended_working_set_size": memory_size * 3 // 4,
        "resource_limit": _RESOURCE_LIMIT,
        **_device_info(mx.cpu),
    }


def _remembering_the_gpu(make_stream: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def make(device: Any) -> Any:
        made = make_stream(device)
        if is_gpu(device):
            made = _gpu_streams.setdefault(repr(made), made)
            _gpu_stream_ids.add(id(made))
        return made

    make.__name__ = make_stream.__name__
    return make


def _patch_stream_device(stream_class: Any) -> None:
    native = stream_class.device.fget
    stream_class.device = property(lambda self: _GPU if is_gpu(self) else native(self))


def _patch_device_type(device_type: Any) -> None:
    equals = device_type.__eq__
    device_type.__eq__ = lambda self, other: (
        self is _native_gpu if isinstance(other, _Gpu) else equals(self, other)
    )
    type.__setattr__(device_type, "gpu", _GPU_TYPE)  # An enum refuses a plain assignment.


def install(languages: list[str]) -> None:
    _patch_device_type(mx.DeviceType)
    vars(mx)["gpu"] = _GPU_TYPE
    replace(mx, Device, StreamContext, stream)
    replace(mx, default_device, set_default_device, device_count, device_info)
    for language in languages:
        if back_end := getattr(mx, language, None):
            vars(back_end)["is_available"] = is_available
    vars(mx.metal)["device_info"] = _gpu_info
    # Older releases of MLX lack some of these.
    for name in ("default", "new", "new_thread_local", "new_thread_unsafe"):
        if make_stream := getattr(mx, f"{name}_stream", None):
            replace(mx, _remembering_the_gpu(make_stream))
    for name in ("Stream", "ThreadLocalStream"):
        if stream_class := getattr(mx, name, None):
            _patch_stream_device(stream_class)
