"""Brings each library's arrays to the extension, and takes results back to that library."""

import ctypes
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from crosswarp import _cards
from crosswarp._dtypes import buffer_dtype, dtype_name, imported
from crosswarp._errors import LaunchError

_ALIGNMENT = 64
_MLX_MAX_COPIED_BYTES = 1 << 20
_MLX_MAX_LENGTH = 2**31 - 1024  # MLX's lengths are 32-bit, and the alignment must fit too.


class Adapted(NamedTuple):
    """The extension reads these fields by position."""

    memory: object  # A memoryview, or a DLPack capsule.
    dtype: str | None  # None for a capsule.
    to_result: Callable[[Any], Any] | None = None  # From a crosswarp.Array.
    after_write: Callable[[], object] | None = None
    record_bytes: int = 0  # If it holds structs, their size.
    stream: _cards.Stream | None = None  # For memory on a card that the capsule has not ordered.


def adapt(value: Any) -> Adapted | None:
    """None if the value is no array."""
    if isinstance(value, imported("mlx.core", "array")):
        return _from_mlx(value)
    if isinstance(value, imported("torch", "Tensor")):
        return _from_torch(value)
    if isinstance(value, imported("cupy", "ndarray")):
        return _from_cupy(value)
    if isinstance(value, imported("numpy", "ndarray")):
        return _from_numpy(value)
    if isinstance(value, imported("numpy", "generic")):
        return _from_numpy_record(value) if value.dtype.names else None
    if hasattr(value, "__mlx_array__"):
        return _from_mlx(value.__mlx_array__())
    try:
        return _from_buffer(memoryview(value))
    except (TypeError, BufferError):
        return _from_dlpack(value) if hasattr(value, "__dlpack__") else None


def _name_of(dtype: object) -> str:
    known = dtype_name(dtype)
    if known is None:
        raise LaunchError(f"kernels have no dtype {dtype}; convert the array")
    return known[0]


def _from_numpy(array: Any) -> Adapted:
    np = sys.modules["numpy"]
    array = np.asarray(array)
    dtype = array.dtype
    is_record = dtype.names is not None and not dtype.hasobject and dtype.itemsize > 0
    name = "uint8" if is_record else _name_of(dtype)
    usable, after_write = array, None
    if not dtype.isnative or not (is_record or all(s % dtype.itemsize == 0 for s in array.strides)):
        usable = array.astype(dtype.newbyteorder("="), order="C")
        repeats = any(s == 0 and n > 1 for s, n in zip(array.strides, array.shape, strict=True))
        usable.flags.writeable = array.flags.writeable and not repeats
        after_write = partial(np.copyto, array, usable)
    # The buffer protocol has no format for some dtypes, but it does for plain bytes.
    memory = memoryview(usable.view(f"V{dtype.itemsize}"))
    return Adapted(memory, name, np.asarray, after_write, dtype.itemsize if is_record else 0)


def _from_numpy_record(record: Any) -> Adapted:
    """A structured scalar is a value: a kernel that would write to it is refused."""
    array = sys.modules["numpy"].asarray(record).view()
    array.flags.writeable = False
    return _from_numpy(array)


def _from_torch(tensor: Any) -> Adapted:
    torch = sys.modules["torch"]
    if not (tensor.is_cpu or tensor.is_cuda):
        raise LaunchError(f"the tensor is on {tensor.device}; move it with .cpu() or .cuda()")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise LaunchError("the tensor is sparse or nested; make it dense")
    # DLPack would hand over a null or stale address for a tensor that only stands for another.
    if tensor.data_ptr() == 0 and tensor.numel() > 0:
        raise LaunchError("the tensor has no memory of its own, as while it is traced")
    if tensor.dtype not in _torch_dtypes:
        _torch_dtypes[tensor.dtype] = _name_of(tensor.dtype)
    usable = tensor
    if tensor.is_conj() or tensor.is_neg():
        usable = tensor.detach().resolve_conj().resolve_neg()
        after_write = partial(_copy_back, tensor.detach(), usable)
    else:
        # Autograd then notices if a tensor that it saved has changed.
        after_write = partial(_mark_changed, tensor)
    stream = _cards.torch_stream(tensor.device.index) if tensor.is_cuda else None
    capsule = torch.utils.dlpack.to_dlpack(usable)
    return Adapted(capsule, None, _to_torch, after_write, stream=stream)


_torch_dtypes: dict[object, str] = {}


def _copy_back(tensor: Any, written: Any) -> None:
    if tensor.is_cuda:
        _cards.synchronize(str(tensor.device))
    tensor.copy_(written)


def _mark_changed(tensor: Any) -> None:
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)


def _to_torch(array: Any) -> Any:
    torch = sys.modules["torch"]
    if array.device == "cpu":
        return torch.from_dlpack(array.__dlpack__())
    stream = _cards.torch_stream(array.__dlpack_device__()[1])
    return torch.from_dlpack(_cards.Export(array, stream))


def _from_cupy(array: Any) -> Adapted:
    _name_of(array.dtype)
    if any(stride % array.itemsize for stride in array.strides):
        raise LaunchError("the array's strides are no multiples of its elements; pass a copy")
    stream = _cards.cupy_stream(array.device.id)
    return Adapted(array.__dlpack__(stream=-1), None, _to_cupy, stream=stream)


def _to_cupy(array: Any) -> Any:
    stream = _cards.cupy_stream(array.__dlpack_device__()[1])
    return sys.modules["cupy"].from_dlpack(_cards.Export(array, stream))


def _from_mlx(array: Any) -> Adapted:
    # Asking for the buffer would evaluate the array too, but MLX aborts if that fails.
    sys.modules["mlx.core"].eval(array)
    return Adapted(memoryview(array), _name_of(array.dtype), _to_mlx)


def _to_mlx(array: Any) -> Any:
    return sys.modules["mlx.core"].from_dlpack(array)


def allocate_results(
    to_result: object, wanted: list[tuple[tuple[int, ...], str, int]]
) -> list[Any] | None:
    """Arrays for a kernel to write, by shape, dtype and element size; None if ours will do.

    MLX copies any memory that is not its own. For small results that beats having it allocate.
    """
    if to_result is not _to_mlx:
        return None
    sizes = [math.prod(shape) * element_bytes for shape, _, element_bytes in wanted]
    if not all(0 < size < _MLX_MAX_LENGTH for size in sizes):
        return None
    if sum(sizes) < _MLX_MAX_COPIED_BYTES or any(n < 0 for shape, _, _ in wanted for n in shape):
        return None
    return [_mlx_zeros(*output) for output in wanted]


def _mlx_zeros(shape: tuple[int, ...], name: str, element_bytes: int) -> Any:
    """Like our own arrays, it is aligned."""
    mx = sys.modules["mlx.core"]
    dtype = mx.bool_ if name == "bool" else getattr(mx, name)
    size = math.prod(shape) * element_bytes
    block = mx.zeros(size + _ALIGNMENT, mx.uint8)  # MLX fills bytes fastest.
    mx.eval(block)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block))
    start = -address % _ALIGNMENT
    return block[start : start + size].view(dtype).reshape(shape)


def _from_buffer(view: memoryview) -> Adapted:
    name = buffer_dtype(view)
    if name is not None:
        return Adapted(view, name)
    if view.format.startswith("T{") and view.itemsize > 0:
        return Adapted(view, "uint8", record_bytes=view.itemsize)
    raise LaunchError(f"kernels have no dtype for the buffer format {view.format!r}; convert it")


def _from_dlpack(array: Any) -> Adapted:
    options = _cards.dlpack_options(array)
    try:
        return Adapted(array.__dlpack__(max_version=(1, 0), **options), None)
    except TypeError:
        return Adapted(array.__dlpack__(**options), None)
