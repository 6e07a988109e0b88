"""Arrays that live on a card, and the streams of the libraries that share them."""

# The extension imports this file while it starts, before it has its classes.
from __future__ import annotations

import sys
from typing import Any, NamedTuple

from crosswarp import _checks, _core

_DLPACK_CARDS = (2, 13)  # A CUDA device's own memory, and managed memory.


class Stream(NamedTuple):
    """A library's current stream."""

    handle: int
    keeper: object  # The handle is good for as long as this lives.


class Export(NamedTuple):
    """An array for a consumer whose stream is known, so that giving it back needs no wait."""

    array: _core.Array
    stream: Stream

    def __dlpack__(self, **options: Any) -> Any:
        return _core.export(self.array, self.stream, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()


def to_device(array: Any, device: str) -> _core.Array:
    """A new array on `device` with the values of any library's array, or of nested lists."""
    return _core.to_device(array, _checks.text("device", device))


def synchronize(device: str | None = None) -> None:
    """Waits for the work given to a device, or to any. Raises KernelFault if it went wrong."""
    _core.synchronize("" if device is None else _checks.text("device", device))


def torch_stream(index: int) -> Stream:
    stream = sys.modules["torch"].cuda.current_stream(index)
    return Stream(stream.cuda_stream, stream)


def cupy_stream(index: int) -> Stream:
    cuda = sys.modules["cupy"].cuda
    with cuda.Device(index):
        stream = cuda.get_current_stream()
    return Stream(stream.ptr, stream)


def dlpack_options(array: Any) -> dict[str, int]:
    """Asks a producer on a card to order its work before ours."""
    kind, index = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (1, 0)
    return {"stream": _core.stream_of(f"cuda:{index}")} if kind in _DLPACK_CARDS else {}
